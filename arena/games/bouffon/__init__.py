"""Implement the card game Le Bouffon du Roi. Nothing in the engine outside this package knows about cards."""
