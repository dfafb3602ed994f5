"""The results folder and its SQLite file. docs/results.md describes the format."""
