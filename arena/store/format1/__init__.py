"""Stores of release 1.0: checking them, and bringing them to the present format."""
