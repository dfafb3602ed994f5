"""Fetch Node packages with npm, from the registry that the host's npm is configured with."""
