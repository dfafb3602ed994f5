"""Play like `builtin:expert`, but with the one weakness that FLAW names. `arena explain` should find it."""

import os

from arena.games.bouffon.bots.heuristic import should_race
from arena.games.bouffon.bots.tactics import race_order
from arena.games.bouffon.expert import bot as expert
from arena.sdk import Action, View, run

FLAW = os.environ.get("FLAW", "")


def choose(view: View, legal: list[Action]) -> Action:
    usual = expert.choose(view, legal)
    if view.trick is None:
        return min(legal, key=lambda swap: view.tokens[swap.target]) if FLAW == "swap" else usual
    if FLAW == "jokers" and usual.type == "play":
        same_plays = [play for play in legal if (play.size, play.value) == (usual.size, usual.value)]
        return max(same_plays, key=lambda play: play.jokers)
    if FLAW == "board" and not should_race(view.rules, view.tokens, view.you, len(view.finished)):
        threat = min((view.hand_sizes[rival] for rival in view.trick.to_act), default=0)
        return race_order(view.hand, legal, threat, view.rules.values)[0]
    return usual


run(choose, reusable=True, parallel=32)
