"""Turn games into standings: TrueSkill ratings, scores, and how much of the order is due to luck.

See docs/guides/ratings.md for the methods.
"""
