"""Fetch Node packages as tarballs, from the registry that the host's npm is configured with."""
