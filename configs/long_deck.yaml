# The other reading of the rulebook's 60 cards: values up to 14, which a joker cannot reach.
# See docs/reference/rules.md.
name: Long deck
rules:
  deck: {values: 14, copies: 4, jokers: 4}
seats: [2, 4]
games_per_bot: 100
bots:
  - builtin:random
  - builtin:greedy
  - builtin:heuristic
  - ../bots/cautious
  - ../bots/planner.py
