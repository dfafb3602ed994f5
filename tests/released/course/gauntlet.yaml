format: gauntlet
seats: [2, 3]
games_per_bot: 4
seed: 223456789012345678901234567890
rules: {board: {star: 4}}
staff:
  - builtin:greedy
  - {name: second, path: staff.py, args: [1], env: {PICK: 1}}
bots: [in/*]
roster: roster.csv
grading: {base: 8, beat: {greedy: 4}}
