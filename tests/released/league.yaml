# The league that every store in this folder holds.
name: Released
seats: [2, 3]
games_per_bot: 2
seed: 123456789012345678901234567890
rules: {board: {star: 9}}
bots: [tired.py, broken.py, builtin:random, builtin:random]
