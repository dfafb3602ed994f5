"""Python packages: wheels from the indexes that the host's pip is configured with."""
