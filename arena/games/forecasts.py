"""Ask a luck model which results it expected during a game, and check its answer."""

from collections.abc import Sequence
from itertools import pairwise
from math import isfinite
from typing import Any, NamedTuple

from arena.games.interface import LuckModel

_CAUSES = ("deal", "draw", "play")


class Forecast(NamedTuple):
    move: int
    """This many events had happened at the time of the forecast."""
    cause: str
    """The cause is what changed since the previous forecast: "deal", "draw" or "play"."""
    results: list[int]
    """These are the results that the players can expect, in percent."""


def checked_forecasts(model: LuckModel, events: Sequence[dict[str, Any]], seats: int, weights: bytes) -> list[Forecast]:
    """Return the model's forecasts for a game, or raise ValueError if they are not valid."""
    forecasts = list(model.forecasts(events, seats, weights))
    moves = [move for move, _, _ in forecasts]
    if any(earlier > later for earlier, later in pairwise([0, *moves, len(events)])):
        raise ValueError("its luck model's forecasts must be in order, and within the events")
    for _, cause, results in forecasts:
        if cause not in _CAUSES:
            raise ValueError(f"a forecast's cause is {cause!r}, and must be one of {', '.join(_CAUSES)}")
        if len(results) != seats or not all(map(isfinite, results)):
            raise ValueError("a forecast must give a number for each player")
    return [Forecast(int(move), cause, list(map(_to_percent, results))) for move, cause, results in forecasts]


def _to_percent(result: float) -> int:
    return min(100, max(0, round(100 * float(result))))
