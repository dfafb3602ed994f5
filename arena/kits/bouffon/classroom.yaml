# A graded league: each student's bot plays the staff's until its grade is sure. See docs/tutorials/teachers.md.
name: Classroom
format: gauntlet
staff: [builtin:greedy, builtin:heuristic, builtin:expert]   # add your own starter code, if you hand one out
bots: [submissions/*]    # your platform's download-all zip, or a file or folder for each student
roster: roster.csv       # your gradebook's export; .xlsx works too
# teams: on              # if the roster's groups are teams; off if they are not

seats: 2
games_per_bot: 96        # to begin with; `within` adds what each grade needs
limits: {move: 50ms, bank: 500ms, startup: 5s, memory: 512MB}

# Of 20, a starter kit gets about 5, play like greedy 10, like heuristic 13.5, and like expert 20.
grading:
  base: 4                # for any bot that finishes a game
  beat:                  # for how often it finishes ahead: nothing at `from`, all at `to`
    greedy: {points: 7, from: 38%, to: 55%}
    heuristic: {points: 6, from: 20%, to: 90%}
    expert: {points: 3, from: 10%, to: 48%}
  within: 0.5            # each grade's 95% interval, in points either way
  # round: 0.25

  # similar: classmates  # if students may build on the tutorial and the built-in bots
  # earlier_results: [../last-year/results/league]

  # deadline: 2026-11-03 23:59 Europe/Paris
  # late: {per_day: 10%, at_most: 50%}
  # extensions:
  #   Ann Lee: {until: 2026-11-06, reason: illness}
  # overrides:
  #   Ben Roe: {grade: 15, reason: marked by hand}
