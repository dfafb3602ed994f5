"""Measures the luck of deals and draws. docs/luck.md gives the method."""
