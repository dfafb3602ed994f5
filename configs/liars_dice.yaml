# Another game on the same engine. See docs/reference/liars-dice.md.
name: Liar's Dice league
game: liars_dice
rules: {dice: 3}
seats: 2-3
games_per_bot: 120
bots:
  - builtin:random
  - ../bots/first_legal.py
  - {name: odds, path: ../bots/liars_dice}
