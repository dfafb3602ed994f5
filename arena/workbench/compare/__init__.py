"""Compare two bots, with a matchmaker that stops as soon as it can tell which one is better."""
