"""`arena replay`: tells a stored game, or sends it to a bot again."""
