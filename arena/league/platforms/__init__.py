"""Read the names that learning platforms give to the files in a download of submissions.

See docs/reference/platforms.md for the reference.
"""
