"""Plays games between seats, and judges what bots do. It knows nothing of any one game."""
