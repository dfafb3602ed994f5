"""Manage the results folder and the store, which is the SQLite file in it.

See docs/reference/results.md for the format.
"""
