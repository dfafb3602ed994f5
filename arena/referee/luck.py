"""Ask a game's luck model for the luck in a table's games, after the bots have stopped and cannot see it."""

from collections.abc import Sequence
from typing import Any

from arena.common import seeds
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.faults import Fault

LUCK_DECIMALS = 4

_MAX_LUCK = 1000.0

FinishedGame = tuple[Sequence[dict[str, Any]], Sequence[Fault]]
"""A finished game is a pair of its events and its forfeits."""


def events_before_forfeit(events: Sequence[dict[str, Any]], faults: Sequence[Fault]) -> Sequence[dict[str, Any]]:
    """Return the events before the first forfeit.

    A luck model is shown only these, because it does not know that a forfeit decides a result.
    """
    first_forfeit = min((fault.event for fault in faults), default=None)
    return events[:first_forfeit]


def measure_luck(
    game: Game, weights: bytes, games: Sequence[FinishedGame], seats: int, secret: int, table: int
) -> list[list[float]]:
    """Return the luck of each player in each game. Raise GameError if the model's answer is not valid."""
    events_by_game = [events_before_forfeit(events, faults) for events, faults in games]
    with blaming_game(game.name):
        model = game.luck_model()
        assert model is not None
        measured = model.measure(events_by_game, seats, weights, seeds.luck_seed(secret, table))
        # Adding 0.0 turns -0.0 into 0.0.
        luck = [[round(float(value), LUCK_DECIMALS) + 0.0 for value in row] for row in measured]
        if [len(row) for row in luck] != [seats] * len(games):
            raise ValueError("its luck model must give a number for each player of each game")
        for row in luck:
            for value in row:
                if not abs(value) <= _MAX_LUCK:  # Written this way, the test also catches NaN.
                    raise ValueError(f"its luck model gives {value}, where a whole game is worth 1")
    return luck
