"""Turns what was sent into a program: finds each bot, unpacks it, says whose it is, and builds it."""
