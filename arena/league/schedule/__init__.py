"""Decide who plays whom, and in which seats.

The schedule is data that is fixed before play, so the workers cannot change it.
"""
