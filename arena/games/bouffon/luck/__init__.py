"""Measure the luck of deals and draws. docs/guides/luck.md gives the method."""
