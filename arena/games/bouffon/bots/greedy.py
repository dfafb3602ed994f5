"""Sheds as many cards as it can, lowest first, and never looks ahead."""

from arena.sdk import Action, View


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    # A pass has no cards, so it comes last; `max` keeps the first of equals, which is the lowest value.
    return max(legal, key=lambda action: action.size)
