"""Small modules that every other package may use."""
