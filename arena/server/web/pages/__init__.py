"""Serve the pages of a live competition. Each module has one Flask blueprint, which `app.py` registers."""
