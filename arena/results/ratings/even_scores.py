"""Compute a ladder's scores, in which all opponents and table sizes have equal weight, however often they were met.

A league's Bradley-Terry strengths assume that a bot which beats another also beats those below it. If some pairs met
far more often than others, any exception to that would bias the scores. So here the strengths are only the prior mean.
Each bot's residuals are fitted to the opponents at its tables by Bayesian linear regression, and the fit is evaluated
for the whole field. At two seats, the result is the mean of the bot's head-to-head scores.
"""

from dataclasses import dataclass

import numpy as np

from arena.results.ratings.covariance import ScoreCovariance, prior_variance, residuals_by_bot
from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Block, Floats, Outcomes, outer_sums
from arena.results.ratings.scores import Scores, critical_value, fit_bradley_terry
from arena.results.ratings.separation import Separation

EFFECTIVE_LOOKS = 8
"""A ladder checks its scores after each round, and stops when it can. Its tests allow for this many independent looks.
"""

_PAIR_PRIOR_SD = 0.25
"""A head-to-head score has this prior standard deviation. It is the uncertainty about an opponent that was never met.
"""
_TABLE_SIZE_PRIOR_SD = 0.25
"""At a table size that a bot has not played, all its scores may also shift together, with this standard deviation."""
_GAME_VARIANCE = 0.03
"""A game is weighed against the prior as if it had this variance. It is low, so that a few games outweigh the prior."""


@dataclass(frozen=True)
class _Correction:
    """A correction is what the games at one table size add to the scores that the strengths predict."""

    shifts: Floats
    covariance: ScoreCovariance


def compute_even_scores(outcomes: Outcomes) -> Scores:
    bot_count = len(outcomes.names)
    results = results_without_luck(outcomes)
    fit = fit_bradley_terry(outcomes, results)
    values = (fit.weights * fit.probabilities).sum(axis=1)
    by_game, by_table = np.zeros((2, bot_count, bot_count))
    tables = np.zeros(bot_count)
    block_weight = 1 / max(1, len(outcomes.blocks))
    for block, block_results in zip(outcomes.blocks, results, strict=True):
        correction = _fit_correction(block, block_results, fit.probabilities, fit.weights)
        values += block_weight * correction.shifts
        by_game += block_weight**2 * correction.covariance.by_game
        by_table += block_weight**2 * correction.covariance.by_table
        tables += correction.covariance.tables
    values = np.where(fit.has_played, values.clip(0, 1).round(9), np.nan)
    covariance = ScoreCovariance(by_game, by_table, tables, np.zeros(bot_count))
    gap_margins = covariance.margins_of_gaps(pairwise_critical_value(bot_count))
    separation = Separation(values[:, None] - values, gap_margins, np.zeros((bot_count, bot_count)))
    return Scores(values, covariance.margins(critical_value(2)), separation)


def pairwise_critical_value(bot_count: int) -> float:
    """Return the critical value for telling two bots apart, corrected for all pairs and all looks."""
    return critical_value(EFFECTIVE_LOOKS * max(1, bot_count * (bot_count - 1) // 2))


def _fit_correction(block: Block, results: Floats, probabilities: Floats, field_weights: Floats) -> _Correction:
    """Regress each bot's mean residual at a table on its opponents there, and evaluate that for the whole field."""
    bot_count = len(field_weights)
    bots, residuals = residuals_by_bot(block, results, probabilities)
    table_starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    table_bots = bots[table_starts]
    table_games = np.diff(table_starts, append=len(bots)).astype(float)
    table_means = np.add.reduceat(residuals, table_starts) / table_games[:, None]
    prior_covariance = _PAIR_PRIOR_SD**2 * np.eye(bot_count) + _TABLE_SIZE_PRIOR_SD**2
    penalty = _GAME_VARIANCE * np.linalg.inv(prior_covariance)

    game_weights, table_errors = np.zeros((2, *table_bots.shape))
    shifts, unobserved_variance, degrees_of_freedom = np.zeros((3, bot_count))
    for bot in range(bot_count):
        tables, seats = np.nonzero(table_bots == bot)
        # The design matrix has a row for each of the bot's tables, and a column for each opponent.
        design = np.zeros((len(tables), bot_count))
        design[np.arange(len(tables))[:, None], table_bots[tables]] = 1 / (block.seats - 1)
        design[:, bot] = 0
        games = table_games[tables]
        means = table_means[tables, seats]
        estimator = np.linalg.solve(design.T @ (games[:, None] * design) + penalty, design.T)
        game_weights[tables, seats] = weights = field_weights[bot] @ estimator
        shifts[bot] = weights @ (games * means)
        imbalance = field_weights[bot] - (weights * games) @ design
        unobserved_variance[bot] = imbalance @ prior_covariance @ imbalance
        # A table pulls the fit towards itself, which makes its residual too small. The HC2 correction undoes that.
        leverage = games * np.einsum("to,ot->t", design, estimator)
        fit_residuals = (means - design @ (estimator @ (games * means))) / np.sqrt(1 - leverage)
        table_errors[tables, seats] = weights * games * fit_residuals
        degrees_of_freedom[bot] = len(tables) - leverage.sum()

    table_of_game = np.repeat(np.arange(len(table_starts)), table_games.astype(int))
    bessel_correction = np.sqrt(table_games / np.maximum(table_games - 1, 1))
    deviations = (residuals - table_means[table_of_game]) * bessel_correction[table_of_game, None]

    def sum_by_bot(values: Floats) -> Floats:
        return np.asarray(np.bincount(bots.ravel(), values.ravel(), bot_count))

    mean_square_weight = sum_by_bot(game_weights[table_of_game] ** 2) / sum_by_bot(np.ones(bots.shape)).clip(1)
    extra_variance = np.diag(unobserved_variance + mean_square_weight * prior_variance(sum_by_bot(deviations**2)))
    by_game = outer_sums(bots, game_weights[table_of_game] * deviations, bot_count) + extra_variance
    by_table = outer_sums(table_bots, table_errors, bot_count) + extra_variance
    return _Correction(shifts, ScoreCovariance(by_game, by_table, degrees_of_freedom, np.zeros(bot_count)))
