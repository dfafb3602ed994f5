"""The built-in bots for this game. They use only the public SDK."""
