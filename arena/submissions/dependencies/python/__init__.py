"""Fetch Python packages as wheels, from the indexes that the host's pip is configured with."""
