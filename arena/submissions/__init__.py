"""Finds bots: follows a league's entries, unpacks what was sent, and says whose it is."""
