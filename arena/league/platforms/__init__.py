"""What learning platforms call the files in a download. docs/reference/platforms.md is the reference."""
