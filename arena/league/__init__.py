"""Define what a league is made of: its file, its bots, its schedule and its roster.

See docs/reference/league-file.md for the reference.
"""
