"""The loop under every command that plays many games, and the matchmakers that steer it."""
