"""Draws the public pages. It is given values that hold only what is public, and cannot reach a store."""
