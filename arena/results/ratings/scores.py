"""Each bot's score, which is its mean result against the whole field with luck taken out, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Flags, Floats, Outcomes, outer_sums
from arena.results.ratings.separation import Separation
from arena.results.ratings.uncertainty import errors_of

ALPHA = 0.035
"""Below the promised 5%, because the errors are themselves estimated, often from few tables."""

_LEAST_SLOPE = 0.005
"""Of a chance in a gap. Without it, a bot that never loses would have no error at all."""
_ERROR_OF_A_FORECAST = 0.03
"""How far true scores lie from those of a gauntlet against one bot, by `python -m bench.luck forecasts`."""

RIDGE = 1e-3
"""It keeps the strength of a bot that never loses finite."""

_MOST_STEPS = 100
_SETTLED = 1e-10


@dataclass(frozen=True)
class Scores:
    """By bot. One without a rated game has a score of NaN."""

    values: Floats
    margins: Floats
    separation: Separation

    def interval(self, bot: int) -> tuple[float, float]:
        score, margin = float(self.values[bot]), float(self.margins[bot])
        return max(0.0, score - margin), min(1.0, score + margin)


class FittedField(NamedTuple):
    """By pair of bots, but for `has_played`."""

    met: Floats
    has_played: Flags
    weights: Floats
    """All the others that have played, equally."""
    chances: Floats
    """What the strengths expect."""


def score(outcomes: Outcomes, gauntlet: bool = False) -> Scores:
    size, results = len(outcomes.names), results_without_luck(outcomes)
    met, has_played, field, chances = fit_field(outcomes, results)
    values = np.where(has_played, (field * chances).sum(axis=1).round(9), np.nan)

    slopes = np.maximum(chances * (1 - chances), _LEAST_SLOPE)
    by_total = _laplacian(field * slopes) @ np.linalg.inv(_laplacian(met * slopes) + RIDGE * np.eye(size))
    errors = errors_of(outcomes.blocks, results, chances, by_total)
    # Elsewhere a bot meets a fair sample of the field, and the scatter between its tables shows how they differ.
    never_met, opponents = (field * (met == 0)).sum(axis=1), (met > 0).sum(axis=1).clip(1)
    forecast_errors = _ERROR_OF_A_FORECAST * never_met / opponents if gauntlet else np.zeros(size)

    # Bonferroni over all pairs: the claims hold together, so that copies of one bot are not told apart by chance.
    for_one, for_pairs = (critical_value(claims) for claims in (1, max(1, size * (size - 1) // 2)))
    lasting_doubt = for_one * np.hypot.outer(forecast_errors, forecast_errors)
    separation = Separation(values[:, None] - values, errors.margins_of_gaps(for_pairs), lasting_doubt)
    return Scores(values, np.hypot(errors.margins(for_one), for_one * forecast_errors), separation)


def fit_field(outcomes: Outcomes, results: Sequence[Floats]) -> FittedField:
    size = len(outcomes.names)
    met, totals = np.zeros((size, size)), np.zeros(size)
    for block, own in zip(outcomes.blocks, results, strict=True):
        met += outer_sums(block.bots, np.ones(block.bots.shape), size) / (block.seats - 1)
        met -= np.diag(np.bincount(block.bots.ravel(), minlength=size)) / (block.seats - 1)
        totals += np.bincount(block.bots.ravel(), own.ravel(), size)
    strengths, has_played = _fit_strengths(met, totals), np.asarray(met.any(axis=1))
    weights = has_played * (1 - np.eye(size)) / max(1, has_played.sum() - 1)
    return FittedField(met, has_played, weights, _chances_of(strengths[:, None] - strengths))


def critical_value(claims: int) -> float:
    """How many standard errors each of so many claims needs, for all to hold together."""
    return NormalDist().inv_cdf(1 - ALPHA / 2 / claims)


def _chances_of(gaps: Floats) -> Floats:
    return np.asarray((1 + np.tanh(gaps / 2)) / 2)


def _laplacian(weights: Floats) -> Floats:
    """How each row's weighted sum of gaps moves with each strength."""
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _fit_strengths(met: Floats, totals: Floats) -> Floats:
    """Fit Bradley-Terry strengths by Newton's method. The gap between two is the log-odds of finishing ahead.

    Under these strengths, each bot's expected results add up to its real ones. So if all bots have met equally often, a
    bot's expected result against the field is just its mean result.

    `met` has, for each pair, what their pairings are worth to each. `totals` has the sum of each bot's results.
    """

    def fit_of(strengths: Floats) -> float:
        normalisers = (met * np.logaddexp.outer(strengths, strengths)).sum() / 2
        return float(totals @ strengths - normalisers - RIDGE * strengths @ strengths / 2)

    strengths = np.zeros(len(totals))
    fit = fit_of(strengths)
    for _ in range(_MOST_STEPS):
        chances = _chances_of(strengths[:, None] - strengths)
        slope = totals - (met * chances).sum(axis=1) - RIDGE * strengths
        step = np.linalg.solve(_laplacian(met * chances * (1 - chances)) + RIDGE * np.eye(len(totals)), slope)
        while (promise := slope @ step) > _SETTLED and (better := fit_of(strengths + step)) < fit:
            step /= 2
        strengths = strengths + step
        if promise <= _SETTLED:
            break
        fit = better
    return strengths
