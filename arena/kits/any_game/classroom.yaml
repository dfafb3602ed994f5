# A graded league: each student's bot plays the staff's. See docs/tutorials/teachers.md.
name: Classroom
game: {{ game }}
{% if openings %}
openings: {{ openings }}              # this game has no chance, so each game starts with a few random moves
{% endif %}
format: gauntlet
staff: [builtin:{{ (["random"] * (seats - 1) + stronger_bots)|join(", builtin:") }}]   # add your own bots too
bots: [submissions/*]    # your platform's download-all zip, or a file or folder for each student
roster: roster.csv       # your gradebook's export; .xlsx works too
# teams: on              # if the roster's groups are teams; off if they are not

seats: {{ seats }}
{% if seats == 2 %}
games_per_bot: 96        # to begin with; `within` adds what each grade needs
{% else %}
games_per_bot: 2000
{% endif %}
limits: {move: 200ms, bank: 500ms, startup: 5s, memory: 512MB}

# Of 20, a starter kit gets about 4. The shares below are a guess, since arena does not know how much skill counts in
# this game. Check them with a bot of your own: arena estimate BOT --league handout/practice.yaml
grading:
  base: 4                # for any bot that finishes a game
  beat:                  # for how often it finishes ahead: nothing at `from`, all at `to`
    random: {points: {{ 6 if stronger_bots else 16 }}, from: 55%, to: 90%}
{% for name in stronger_bots %}
    {{ name }}: {points: {{ (10 + loop.index0) // loop.length }}, from: 10%, to: 50%}
{% endfor %}
{% if seats == 2 %}
  within: 1              # each grade's 95% interval, in points either way
{% endif %}
  # round: 0.25

  # earlier_results: [../last-year/results/league]

  # deadline: 2026-11-03 23:59 Europe/Paris
  # late: {per_day: 10%, at_most: 50%}
  # extensions:
  #   Ann Lee: {until: 2026-11-06, reason: illness}
  # overrides:
  #   Ben Roe: {grade: 15, reason: marked by hand}
