"""Stores of release 1.0: reading them, checking them, and bringing them to the present format."""
