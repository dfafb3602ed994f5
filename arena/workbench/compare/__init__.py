"""`compare`: two versions on the engine, with a matchmaker that stops when it can tell."""
