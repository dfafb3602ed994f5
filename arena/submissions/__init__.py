"""Turn submissions into programs: find each bot, unpack it, identify its author, and build it."""
