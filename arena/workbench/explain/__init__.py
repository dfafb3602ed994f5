"""Explain how a bot plays, from its stored games, for `arena explain`."""
