"""Express scores in Elo, the scale of chess ratings, on which a lead of 400 means odds of 10 to 1.

A score of 0 or 1 has no finite Elo. These functions then give None.
"""

from typing import Any

import numpy as np

EloInterval = tuple[float | None, float | None]

_ELLIPSE_ANGLES = np.linspace(0, 2 * np.pi, 1024, endpoint=False)


def elo_of(score: float) -> float | None:
    return _round_if_finite(_elo(score))


def elo_gap(new_score: float, old_score: float) -> float | None:
    """Return the Elo between two bots that had these scores against the same opponents."""
    with np.errstate(invalid="ignore"):
        return _round_if_finite(_elo(new_score) - _elo(old_score))


def elo_gap_interval(new_score: float, new_radius: float, old_score: float, old_radius: float) -> EloInterval:
    """Return the interval of `elo_gap`, given the radius of each score's interval.

    The ends are the extreme gaps on the confidence ellipse of the two scores. So this interval excludes 0 exactly when
    the interval of the difference between the scores does.
    """
    new_elo = _elo(new_score + new_radius * np.cos(_ELLIPSE_ANGLES))
    old_elo = _elo(old_score + old_radius * np.sin(_ELLIPSE_ANGLES))
    with np.errstate(invalid="ignore"):
        gaps = new_elo - old_elo
    return _round_if_finite(gaps.min()), _round_if_finite(gaps.max())


def _elo(scores: Any) -> Any:
    scores = np.clip(scores, 0.0, 1.0)
    with np.errstate(divide="ignore"):
        return 400 * (np.log10(scores) - np.log10(1 - scores))


def _round_if_finite(elo: float) -> float | None:
    return round(float(elo), 2) + 0.0 if np.isfinite(elo) else None  # Adding 0.0 turns -0.0 into 0.0.
