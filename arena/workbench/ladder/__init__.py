"""`submit` and `retire`, which change who is on a ladder. `tournament/ladder_run.py` plays it."""
