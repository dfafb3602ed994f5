"""Write a league's results as a web site, as private feedback, and as single replays.

See docs/reference/report.md.
"""
