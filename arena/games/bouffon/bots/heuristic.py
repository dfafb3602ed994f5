"""Saves its jokers, keeps its sets whole and plays the board."""

from arena.sdk import Action, View


def choose(view: View, legal: list[Action]) -> Action:
    hand = view.hand
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    return max(
        legal, key=lambda a: (a.size == len(hand), a.size > 0, -a.jokers, a.size == hand.count(a.value), -a.value)
    )
