"""`submit` and `retire`: who is on a ladder. `runner` plays it."""
