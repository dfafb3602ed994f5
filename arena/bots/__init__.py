"""From what a league names to programs that run: finding, unpacking, recognising and building bots."""
