"""What a league is made of: its file, bots, schedule and roster. docs/reference/league-file.md is the reference."""
