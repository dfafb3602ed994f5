"""The league file and its roster. docs/reference/league-file.md is the reference."""
