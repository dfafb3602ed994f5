# Python, JavaScript and C at one table. It needs node and a C compiler.
name: Three languages
seats: [2, 4]
games_per_bot: 48
bots:
  - builtin:random
  - builtin:greedy
  - ../bots/collector.py
  - ../bots/lowest.js
  - ../bots/shedder.c
