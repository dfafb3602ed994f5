# A graded league: each student's bot plays the staff's until its grade is sure. See docs/tutorials/teachers.md.
name: Classroom
format: gauntlet
staff: [builtin:random, builtin:greedy, builtin:heuristic]
bots: [submissions/*]    # your platform's download-all zip, or a file or folder for each student
roster: roster.csv       # your gradebook's export; .xlsx works too
# teams: on              # if the roster's groups are teams; off if they are not

seats: 2
games_per_bot: 96        # to begin with; `within` adds what each grade needs
limits: {move: 50ms, bank: 500ms, startup: 5s, memory: 512MB}

grading:
  base: 8                # for any bot that finishes a game
  beat:
    greedy: {points: 12, from: 30%, to: 65%}   # nothing at `from`, all at `to`
  within: 0.5            # each grade's 95% interval, in points either way
  # round: 0.25

  # deadline: 2026-11-03 23:59 Europe/Paris
  # late: {per_day: 10%, at_most: 50%}
  # extensions:
  #   Ann Lee: {until: 2026-11-06, reason: illness}
  # overrides:
  #   Ben Roe: {grade: 15, reason: marked by hand}
