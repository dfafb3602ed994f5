"""Gives each bot a strength, so that the gap between two is the log-odds of one's finishing ahead (Bradley and Terry).

The strengths are those under which each bot's results add up to what they really did. So where all have met equally
often, a bot's expected result against the field is just its mean result.
"""

import numpy as np

from arena.results.ratings.outcomes import Floats

RIDGE = 1e-3
"""It keeps the strength of a bot that never loses finite."""

_MOST_STEPS = 100
_SETTLED = 1e-10


def chances_of(gaps: Floats) -> Floats:
    return np.asarray((1 + np.tanh(gaps / 2)) / 2)


def laplacian(weights: Floats) -> Floats:
    """How each row's weighted sum of gaps moves with each strength."""
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def fit_strengths(met: Floats, totals: Floats) -> Floats:
    """Newton's method. `met` is by pair: what their pairings are worth to each. `totals` is each bot's results."""

    def fit_of(strengths: Floats) -> float:
        normalisers = (met * np.logaddexp.outer(strengths, strengths)).sum() / 2
        return float(totals @ strengths - normalisers - RIDGE * strengths @ strengths / 2)

    strengths = np.zeros(len(totals))
    fit = fit_of(strengths)
    for _ in range(_MOST_STEPS):
        chances = chances_of(strengths[:, None] - strengths)
        slope = totals - (met * chances).sum(axis=1) - RIDGE * strengths
        step = np.linalg.solve(laplacian(met * chances * (1 - chances)) + RIDGE * np.eye(len(totals)), slope)
        while (promise := slope @ step) > _SETTLED and (better := fit_of(strengths + step)) < fit:
            step /= 2
        strengths = strengths + step
        if promise <= _SETTLED:
            break
        fit = better
    return strengths
