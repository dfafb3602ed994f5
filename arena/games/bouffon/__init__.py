"""Implement the card game Le Bouffon du Roi. Outside this package, only `arena.rl` knows about cards."""
