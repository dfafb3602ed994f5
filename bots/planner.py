"""Looks at the hand that each action would leave, and keeps the one that takes the fewest plays to shed."""

from arena.sdk import JOKER, Action, View, run


def burden(hand: list[int], action: Action) -> tuple[int, int, int]:
    left = hand[:]
    for card in action.cards:
        left.remove(card)
    values = set(left) - {JOKER}
    plays_needed = max(len(values), 1) if left else 0  # Jokers can join any set.
    return plays_needed, -left.count(JOKER), -sum(values)


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    return min(legal, key=lambda action: burden(view.hand, action))


if __name__ == "__main__":
    run(choose)
