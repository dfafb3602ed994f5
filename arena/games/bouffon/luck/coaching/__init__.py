"""Price and describe the choices of a player, for `arena explain`. docs/guides/explain.md gives the method."""
