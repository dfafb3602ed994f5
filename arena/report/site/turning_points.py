"""Picks the few moments at which a game's expected results changed most."""

from collections.abc import Sequence

from arena.games.forecasts import Forecast

_MOST = 6
_LEAST_SWING = 10
"""In points of a result. A smaller one is not worth stopping for."""
_LEAST_GAP = 0.025
"""As a share of the game: about the width of a mark. A run of swings is told by its largest."""


def turning_points(forecasts: Sequence[Forecast], moves: int) -> list[int]:
    """Indexes of the forecasts, in order."""
    swings = {
        at: max(abs(now - then) for now, then in zip(forecasts[at].results, forecasts[at - 1].results, strict=True))
        for at in range(1, len(forecasts))
    }
    chosen: list[int] = []
    for at in sorted(swings, key=lambda at: -swings[at]):
        if len(chosen) == _MOST or swings[at] < _LEAST_SWING:
            break
        if all(abs(forecasts[at].move - forecasts[other].move) > _LEAST_GAP * moves for other in chosen):
            chosen.append(at)
    return sorted(chosen)
