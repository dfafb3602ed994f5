"""Your bot's decisions. `print` is safe: it goes to the bot's log."""

from arena.sdk import Action, View


def choose(view: View, legal: list[Action]) -> Action:
    """Return one of `legal`. Plays come first, lowest value first; then pass; then draw."""
    if view.phase == "board":
        return max(legal, key=lambda swap: view.tokens[swap.target])
    # Shed as many cards as possible. Of equal choices, `max` keeps the first.
    return max(legal, key=lambda action: action.size)
