"""Sheds as many plain cards as it can, lowest first, and never looks ahead."""

from arena.sdk import Action, View


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    # `max` keeps the first of equals: the lowest value, the fewest jokers, and a pass before a draw.
    return max(legal, key=lambda action: (action.size == len(view.hand), action.size - action.jokers))
