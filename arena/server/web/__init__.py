"""Serve the pages and the HTTP API of a live competition. Only this package needs the `serve` extra."""
