# Run it with: arena run league.yaml
# After changing a bot:  arena run league.yaml --update
name: My league
seats: [2, 4]          # table sizes: one number, a list, or a range such as 2-4
games_per_bot: 200     # at each table size
limits: {move: 1s, startup: 10s, memory: 512MB}   # with a short move, add `bank: 500ms` for Java's warm-up
# sandbox: off         # needed on macOS and Windows; only for bots that you trust
bots:
  - bots/*             # every folder, source file or zip in bots/
  - builtin:random
  - builtin:greedy
  - builtin:heuristic
