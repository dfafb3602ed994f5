"""Picks the few moments at which a game's expected results changed most."""

from collections.abc import Sequence

from arena.site.public import Forecast

_MOST = 6
_LEAST_SWING = 10
"""In points of a result. The model's own error often reaches a smaller one."""


def turning_points(forecasts: Sequence[Forecast]) -> list[int]:
    """Indexes of the forecasts, in order."""
    swings = {
        at: max(abs(now - then) for now, then in zip(forecasts[at].results, forecasts[at - 1].results, strict=True))
        for at in range(1, len(forecasts))
    }
    largest = sorted(swings, key=lambda at: -swings[at])[:_MOST]
    return sorted(at for at in largest if swings[at] >= _LEAST_SWING)
