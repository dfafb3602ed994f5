"""Asks a luck model what it expected over a game, and checks the answer."""

from collections.abc import Sequence
from itertools import pairwise
from math import isfinite
from typing import Any, NamedTuple

from arena.games.interface import LuckModel

_CAUSES = ("deal", "draw", "play")


class Forecast(NamedTuple):
    move: int
    """How many events have happened."""
    cause: str
    """Of the change since the one before."""
    results: list[int]
    """What each player can expect, in %."""


def forecasts_of(model: LuckModel, events: Sequence[dict[str, Any]], seats: int, weights: bytes) -> list[Forecast]:
    given = list(model.forecasts(events, seats, weights))
    if any(earlier > later for earlier, later in pairwise([0, *(move for move, _, _ in given), len(events)])):
        raise ValueError("its luck model's forecasts must be in order, and within the events")
    for _, cause, results in given:
        if cause not in _CAUSES:
            raise ValueError(f"a forecast's cause is {cause!r}, and must be one of {', '.join(_CAUSES)}")
        if len(results) != seats or not all(map(isfinite, results)):
            raise ValueError("a forecast must give a number for each player")
    return [
        Forecast(int(move), cause, [min(100, max(0, round(100 * float(own)))) for own in results])
        for move, cause, results in given
    ]
