"""From a bot's program to the command that starts it on this host."""
