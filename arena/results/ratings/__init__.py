"""From games to standings: TrueSkill, and what of the order is luck. docs/guides/ratings.md gives the methods."""
