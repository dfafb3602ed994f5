"""Starts, watches and ends untrusted processes. docs/reference/sandbox.md gives the threat model."""
