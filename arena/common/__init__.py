"""Provide the small modules that every other package may use."""
