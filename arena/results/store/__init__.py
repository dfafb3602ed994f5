"""Manage the results folder and the store, which is the SQLite file in it.

`schema.py` describes the format.
"""
