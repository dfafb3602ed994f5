"""Submit versions to a ladder, and retire them. The ladder itself is played by `tournament/ladder_run.py`."""
