"""A class's roster, and whose submission is whose."""
