"""The league file. docs/league-file.md is its reference."""
