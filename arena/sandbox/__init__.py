"""Starts, watches and ends untrusted processes. docs/sandbox.md gives the threat model."""
