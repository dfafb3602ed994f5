"""What learning platforms call the files in a download. docs/platforms.md is the reference."""
