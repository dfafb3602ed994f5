"""The league file and its roster. docs/league-file.md is the reference."""
