"""Read a class's roster, and match each submission to its students."""
