"""A bot author's tools, which need no league file."""
