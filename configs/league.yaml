# Nine Python bots at every table size. docs/league-file.md lists every key.
name: Demo league
seats: 2-8
games_per_bot: 56
bots:
  - builtin:random
  - builtin:greedy
  - builtin:heuristic
  - ../bots/cautious
  - ../bots/collector.py
  - ../bots/first_legal.py
  - ../bots/high_roller.py
  - ../bots/planner.py
  - ../bots/watcher.py
