"""Plays a league into its results folder: admits the bots, chooses the tables, and runs them on workers."""
