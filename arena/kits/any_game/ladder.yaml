# A ladder. `arena submit` adds versions, `arena run` on this file plays them, and `arena retire` takes one off.
name: My ladder
format: ladder
game: {{ game }}
{% if openings %}
openings: {{ openings }}            # this game has no chance, so each game starts with a few random moves
{% endif %}
seats: {{ seats }}               # table sizes: one number, a list, or a range such as 2-4
margin: 2%             # two versions whose scores are this close count as equal
games_per_bot: 5000    # the cap, at each table size: then even a close pair counts as settled
limits: {move: 1s, startup: 10s, memory: 512MB}
# sandbox: off         # needed on macOS and Windows; only for bots that you trust
bots:                  # the fixed benchmarks
{% for name in ["random"] * (seats - 1) + stronger_bots %}
  - builtin:{{ name }}
{% endfor %}
