"""Plays its highest cards at once, to win every trick that it can."""

from arena.sdk import Action, View, run


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    return max(legal, key=lambda action: (action.value, action.size))


if __name__ == "__main__":
    run(choose)
