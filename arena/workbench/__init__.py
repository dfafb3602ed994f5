"""Provide the tools of a bot author, which work without a league file."""
