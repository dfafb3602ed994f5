"""Searches for better values of a bot's parameters, and tests them against those that it started with."""
