"""Compute each bot's score and its margin of error.

A score is the bot's expected result against the whole field, with luck taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.results.ratings.covariance import estimate_covariance
from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Flags, Floats, Outcomes, outer_sums
from arena.results.ratings.separation import Separation

ALPHA = 0.035
"""The significance level is below the promised 5%, because the errors are estimated too, often from few tables."""

_MIN_SLOPE = 0.005
"""This bounds the slope of the logistic curve. Without it, a bot that never loses would have no error at all."""
_FORECAST_ERROR = 0.03
"""A gauntlet against one bot misses the true scores by about this much. See `python -m bench.luck forecasts`."""

RIDGE = 1e-3
"""This ridge penalty keeps the strength of a bot that never loses finite."""

_MAX_NEWTON_STEPS = 100
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Scores:
    """Scores and their margins of error are indexed by bot. A bot without a rated game has a score of NaN."""

    values: Floats
    margins: Floats
    separation: Separation

    def interval(self, bot: int) -> tuple[float, float]:
        score, margin = float(self.values[bot]), float(self.margins[bot])
        return max(0.0, score - margin), min(1.0, score + margin)


class BradleyTerryFit(NamedTuple):
    """This is a fitted Bradley-Terry model. Each array is indexed by bot and opponent, except `has_played`."""

    meetings: Floats
    has_played: Flags
    weights: Floats
    """These weights define the field. Every other bot that has played gets an equal weight."""
    probabilities: Floats
    """The model gives the bot this probability of finishing ahead of the opponent."""


def compute_scores(outcomes: Outcomes, gauntlet: bool = False) -> Scores:
    bot_count = len(outcomes.names)
    results = results_without_luck(outcomes)
    meetings, has_played, field_weights, probabilities = fit_bradley_terry(outcomes, results)
    values = np.where(has_played, (field_weights * probabilities).sum(axis=1).round(9), np.nan)

    # The delta method needs the derivative of each score with respect to each bot's total result.
    slopes = np.maximum(probabilities * (1 - probabilities), _MIN_SLOPE)
    information = _laplacian(meetings * slopes) + RIDGE * np.eye(bot_count)
    jacobian = _laplacian(field_weights * slopes) @ np.linalg.inv(information)
    covariance = estimate_covariance(outcomes.blocks, results, probabilities, jacobian)

    # Only a gauntlet has a forecast error. In other formats a bot meets a fair sample of the field, and the variance
    # between its tables shows how its opponents differ.
    forecast_errors = np.zeros(bot_count)
    if gauntlet:
        share_never_met = (field_weights * (meetings == 0)).sum(axis=1)
        # An opponent that was met only a few times counts as a fraction of one. This is Kish's effective number.
        opponents = (meetings.sum(axis=1) ** 2 / (meetings**2).sum(axis=1).clip(_TOLERANCE)).clip(1)
        forecast_errors = _FORECAST_ERROR * share_never_met / opponents

    critical = critical_value(1)
    # Bonferroni's correction covers all the pairs, so that copies of one bot are not told apart by chance.
    pairwise_critical = critical_value(max(1, bot_count * (bot_count - 1) // 2))
    forecast_margin = critical * np.hypot.outer(forecast_errors, forecast_errors)
    separation = Separation(values[:, None] - values, covariance.margins_of_gaps(pairwise_critical), forecast_margin)
    return Scores(values, np.hypot(covariance.margins(critical), critical * forecast_errors), separation)


def margins_of_mean_results(outcomes: Outcomes, results: Sequence[Floats]) -> Floats:
    """Return the margin of error of each bot's mean result, against the opponents that it met.

    Differences in strength between the opponents do not widen this margin, just as they do not widen that of a score.
    """
    fit = fit_bradley_terry(outcomes, results)
    jacobian = np.diag(1 / fit.meetings.sum(axis=1).clip(1))
    return estimate_covariance(outcomes.blocks, results, fit.probabilities, jacobian).margins(critical_value(1))


def fit_bradley_terry(outcomes: Outcomes, results: Sequence[Floats]) -> BradleyTerryFit:
    bot_count = len(outcomes.names)
    meetings, totals = np.zeros((bot_count, bot_count)), np.zeros(bot_count)
    for block, block_results in zip(outcomes.blocks, results, strict=True):
        meetings += outer_sums(block.bots, np.ones(block.bots.shape), bot_count) / (block.seats - 1)
        meetings -= np.diag(np.bincount(block.bots.ravel(), minlength=bot_count)) / (block.seats - 1)
        totals += np.bincount(block.bots.ravel(), block_results.ravel(), bot_count)
    strengths = fit_strengths(meetings, totals)
    has_played = np.asarray(meetings.any(axis=1))
    weights = has_played * (1 - np.eye(bot_count)) / max(1, has_played.sum() - 1)
    return BradleyTerryFit(meetings, has_played, weights, logistic(strengths[:, None] - strengths))


def clamp_score(score: float) -> float:
    """Return the nearest value from 0 to 1. With luck taken out, a mean result can lie outside that range."""
    return min(1.0, max(0.0, score))


def critical_value(comparisons: int) -> float:
    """Return the two-sided critical z value, with Bonferroni's correction for this many comparisons."""
    return NormalDist().inv_cdf(1 - ALPHA / 2 / comparisons)


def logistic(gaps: Floats) -> Floats:
    return np.asarray((1 + np.tanh(gaps / 2)) / 2)


def _laplacian(weights: Floats) -> Floats:
    """Return the graph Laplacian: the derivative of each row's weighted sum of gaps with respect to each strength."""
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def information_matrix(meetings: Floats, probabilities: Floats) -> Floats:
    """Return the Fisher information of the strengths. Its inverse is their covariance."""
    return _laplacian(meetings * probabilities * (1 - probabilities)) + RIDGE * np.eye(len(meetings))


def fit_strengths(meetings: Floats, totals: Floats) -> Floats:
    """Fit Bradley-Terry strengths by Newton's method. The gap between two is the log-odds of finishing ahead.

    Under these strengths, each bot's expected results add up to its real ones. So if all bots have met equally often, a
    bot's expected result against the field is just its mean result.

    `meetings` counts each pair's games, with a game divided equally among a bot's opponents in it. `totals` has the sum
    of each bot's results.
    """

    def penalised_log_likelihood(strengths: Floats) -> float:
        normalisers = (meetings * np.logaddexp.outer(strengths, strengths)).sum() / 2
        return float(totals @ strengths - normalisers - RIDGE * strengths @ strengths / 2)

    strengths = np.zeros(len(totals))
    objective = penalised_log_likelihood(strengths)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = logistic(strengths[:, None] - strengths)
        gradient = totals - (meetings * probabilities).sum(axis=1) - RIDGE * strengths
        step = np.linalg.solve(information_matrix(meetings, probabilities), gradient)
        # Halve the step until it does not make the fit worse, or is too small to matter.
        while (predicted_gain := gradient @ step) > _TOLERANCE:
            new_objective = penalised_log_likelihood(strengths + step)
            if not new_objective < objective:
                break
            step /= 2
        strengths = strengths + step
        if predicted_gain <= _TOLERANCE:
            break
        objective = new_objective
    return strengths
