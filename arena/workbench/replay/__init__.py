"""Describe a stored game, or send it to a bot again, for `arena replay`."""
