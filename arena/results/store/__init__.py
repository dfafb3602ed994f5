"""The results folder and its SQLite file. docs/reference/results.md describes the format."""
