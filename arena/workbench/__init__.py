"""The bot author's commands, which need no league file."""
