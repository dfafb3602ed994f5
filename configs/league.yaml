# Ten Python bots at tables of 2 to 8. docs/reference/league-file.md lists every key.
name: Demo league
seats: [2, 3, 4, 6, 8]
games_per_bot: 72
reuse: true  # none of these bots remembers a game, so each keeps its process from table to table
bots:
  - builtin:random
  - builtin:greedy
  - builtin:heuristic
  - builtin:expert
  - ../bots/cautious
  - ../bots/collector.py
  - ../bots/first_legal.py
  - ../bots/high_roller.py
  - ../bots/planner.py
  - ../bots/watcher.py
