"""Races to shed its cards: whole sets, lowest first, jokers last. It never looks at the squares ahead."""

from arena.games.bouffon.actions import Action
from arena.games.bouffon.rules import JOKER
from arena.games.bouffon.view import View


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    plays = [action for action in legal if action.type == "play"]
    if not plays:
        return legal[-1]  # A draw comes after the pass.
    hand = view.hand
    # With two sets left, leading the higher one keeps the lead for the other.
    closing = view.top is None and len(set(hand) - {JOKER}) <= 2

    def appeal(play: Action) -> tuple[bool, bool, int, int]:
        whole_set = play.size - play.jokers == hand.count(play.value)
        high = closing or play.jokers == play.size
        return play.size == len(hand), whole_set, -play.jokers, play.value if high else -play.value

    return max(plays, key=appeal)
