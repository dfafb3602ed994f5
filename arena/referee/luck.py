"""Asks a game's model for the luck in a table's games, once no bot is there to see it."""

from collections.abc import Sequence
from typing import Any

from arena.common import seeds
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.faults import Fault

DECIMALS = 4

_MOST = 1000.0

FinishedGame = tuple[Sequence[dict[str, Any]], Sequence[Fault]]
"""Its events and its forfeits."""


def before_any_forfeit(events: Sequence[dict[str, Any]], faults: Sequence[Fault]) -> Sequence[dict[str, Any]]:
    """All that a luck model is shown: it does not know that a forfeit settles a result."""
    return events[: min((fault.event for fault in faults), default=None)]


def measure_luck(
    game: Game, weights: bytes, games: Sequence[FinishedGame], seats: int, secret: int, table: int
) -> list[list[float]]:
    """By game and player."""
    played_fairly = [before_any_forfeit(events, faults) for events, faults in games]
    with blaming_game(game.name):
        model = game.luck_model()
        assert model is not None
        measured = model.measure(played_fairly, seats, weights, seeds.luck_seed(secret, table))
        luck = [[round(float(own), DECIMALS) + 0.0 for own in players] for players in measured]  # No -0.0.
        if [*map(len, luck)] != [seats] * len(games):
            raise ValueError("its luck model must give a number for each player of each game")
        if wild := [own for players in luck for own in players if not abs(own) <= _MOST]:
            raise ValueError(f"its luck model gives {wild[0]}, where a whole game is worth 1")
    return luck
