# A graded gauntlet. Copy this file beside your submissions/ folder and roster.csv; docs/teachers.md is the guide.
# Sixty bots that use all their time finish within an hour on eight cores. Most use far less: then raise
# games_per_bot and run again, which keeps what was played and leaves fewer grades to luck.
name: Classroom
format: gauntlet
staff: [builtin:random, builtin:greedy]
bots: [submissions/*]
roster: roster.csv

seats: 2
games_per_bot: 128
rules:
  board: {star: 12}      # about 9 rounds instead of 29, so that more games fit in the hour
limits: {move: 50ms, startup: 5s, memory: 512MB}

grading:
  base: 8                # for any bot that plays
  beat:
    random: {points: 6, share: 50%}
    greedy: {points: 4, share: 50%}
  rank_bonus: {1: 2, 2-5: 1}
