"""Unpack untrusted zip, tar and 7z archives into memory, within limits."""
