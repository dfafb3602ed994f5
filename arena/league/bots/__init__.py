"""Describe a bot as plain data: its author, its program and its files."""
