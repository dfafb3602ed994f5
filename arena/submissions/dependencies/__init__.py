"""Fetch packages from the host's own index and unpack them. No code from a submission or a package runs here."""
