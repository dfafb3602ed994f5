"""Provide what the expert and the luck model share: small networks, and the board as arrays."""
