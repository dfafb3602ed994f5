"""Save jokers and watch the board: race to go out, but stall when a later macaron would take the token further."""

from collections.abc import Iterable, Sequence

from arena.games.bouffon.actions import Action
from arena.games.bouffon.bots.tactics import race_order, stall_order
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.view import View

STEPS = {"forward": 5, "back": -4}
# Racing makes each macaron this much less likely than the one before it; stalling does the reverse.
DECAY = 0.4


def choose(view: View, legal: list[Action]) -> Action:
    if view.trick is None:
        return max(legal, key=lambda swap: view.tokens[swap.target])
    if not should_race(view.rules, view.tokens, view.you, len(view.finished)):
        return stall_order(view.hand, legal)[0]
    threat = min((view.hand_sizes[opponent] for opponent in view.trick.to_act), default=0)
    return race_order(view.hand, legal, threat, view.rules.values)[0]


def should_race(rules: Rules, tokens: Sequence[int], player: int, macarons_taken: int) -> bool:
    """Return whether the early macarons that are left lead to better squares than the late ones."""
    destinations = [_destination(rules, tokens, player, steps) for steps in range(len(tokens) - macarons_taken, 0, -1)]
    return (
        sum_in_order(
            (destinations[delay] - destinations[-1 - delay]) * DECAY**delay for delay in range(len(destinations))
        )
        >= 0
    )


def sum_in_order(numbers: Iterable[float]) -> float:
    """Add the numbers from left to right.

    `sum` rounds differently since Python 3.12, and the last bit can decide a close choice.
    """
    total = 0.0
    for number in numbers:
        total += number
    return total


def square_after_effect(rules: Rules, landing: int) -> int:
    """Return where a token that lands on this square ends up, if swaps are ignored."""
    square = rules.squares.get(landing)
    if square is None:
        return landing
    return max(0, landing + STEPS.get(square.effect, 0)) if square.to is None else square.to


def _destination(rules: Rules, tokens: Sequence[int], player: int, steps: int) -> int:
    landing = tokens[player] + steps
    if landing in rules.squares and rules.squares[landing].effect == "swap":
        return max(token for opponent, token in enumerate(tokens) if opponent != player)
    return square_after_effect(rules, landing)
