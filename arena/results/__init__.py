"""Stored results: the store, the ratings that are computed from it, and `arena.load`."""
