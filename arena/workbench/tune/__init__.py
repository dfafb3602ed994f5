"""Search for better values of a bot's parameters, and test them against the starting values."""
