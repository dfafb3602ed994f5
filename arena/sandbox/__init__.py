"""Start, measure and kill untrusted processes. docs/reference/sandbox.md gives the threat model."""
