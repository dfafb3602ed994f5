"""Draws whenever it may, hoping for sets, and leads the biggest set that it has."""

from arena.sdk import Action, View, run

FULL_HAND = 6


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return view.rng.choice(legal)
    if legal[-1].type == "draw" and len(view.hand) < FULL_HAND:
        return legal[-1]
    return max(legal, key=lambda action: (action.size, -action.jokers))


if __name__ == "__main__":
    run(choose)
