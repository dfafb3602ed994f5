"""These scripts make files that are shipped in the package."""
