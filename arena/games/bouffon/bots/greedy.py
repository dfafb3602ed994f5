"""Get rid of cards as fast as possible: whole sets, lowest first, jokers last. Ignore the squares ahead."""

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
    near_the_end = view.top is None and len(set(hand) - {JOKER}) <= 2

    def priority(play: Action) -> tuple[bool, bool, int, int]:
        whole_set = play.size - play.jokers == hand.count(play.value)
        prefer_high = near_the_end or play.jokers == play.size
        return play.size == len(hand), whole_set, -play.jokers, play.value if prefer_high else -play.value

    return max(plays, key=priority)
