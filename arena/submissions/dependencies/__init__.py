"""Fetches packages from the host's own index, and unpacks them. Nothing of a submission or of a package runs here."""
