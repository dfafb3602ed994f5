"""Play a league into its results folder: admit the bots, choose the tables, and run them on workers."""
