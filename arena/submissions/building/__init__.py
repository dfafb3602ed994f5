"""Build a bot's program, and produce the command that starts it on this host."""
