"""Never draws, spends a joker only when it must, and plays its lowest cards first."""

from arena.sdk import Action, View, run


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    plays = [action for action in legal if action.type == "play"]
    if not plays:
        return legal[0]  # A pass comes before a draw.
    return min(plays, key=lambda play: (play.jokers, play.value, -play.size))


if __name__ == "__main__":
    run(choose)
