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
from arena.results.ratings.outcomes import Block, Floats, Integers, Outcomes, outer_sums
from arena.results.ratings.scores import Scores, critical_value, fit_bradley_terry
from arena.results.ratings.separation import Separation

EFFECTIVE_LOOKS = 8
"""A ladder checks its scores after each round, and stops when it can. Its tests allow for this many independent looks.
"""

PAIR_PRIOR_SD = 0.25
"""A head-to-head score has this prior standard deviation. It is the uncertainty about an opponent that was never met.
"""
_TABLE_SIZE_PRIOR_SD = 0.25
"""At a table size that a bot has not played, all its scores may also shift together, with this standard deviation."""
_GAME_VARIANCE = 0.03
"""A game is weighed against the prior as if it had this variance. It is low, so that a few games outweigh the prior."""
_PRIOR_GAMES_FOR_A_VARIANCE = 20
"""A pair's variance starts as if it had this many average games, so that a streak does not make it look certain."""


@dataclass(frozen=True)
class EvenScores(Scores):
    game_variances: dict[int, Floats]
    """For each table size that has games, this is the variance of a result in a game that two bots share."""


@dataclass(frozen=True)
class _Correction:
    """A correction is what the games at one table size add to the scores that the strengths predict."""

    shifts: Floats
    covariance: ScoreCovariance


def compute_even_scores(outcomes: Outcomes) -> EvenScores:
    bot_count = len(outcomes.names)
    results = results_without_luck(outcomes)
    fit = fit_bradley_terry(outcomes, results)
    values = (fit.weights * fit.probabilities).sum(axis=1)
    by_game, by_table = np.zeros((2, bot_count, bot_count))
    tables = np.zeros(bot_count)
    block_weight = 1 / max(1, len(outcomes.blocks))
    game_variances = {}
    for block, block_results in zip(outcomes.blocks, results, strict=True):
        bots, residuals = residuals_by_bot(block, block_results, fit.probabilities)
        game_variances[block.seats] = _game_variances(bots, residuals, bot_count)
        correction = _fit_correction(block, bots, residuals, fit.weights)
        values += block_weight * correction.shifts
        by_game += block_weight**2 * correction.covariance.by_game
        by_table += block_weight**2 * correction.covariance.by_table
        tables += correction.covariance.tables
    values = np.where(fit.has_played, values.clip(0, 1).round(9), np.nan)
    covariance = ScoreCovariance(by_game, by_table, tables, np.zeros(bot_count))
    gap_margins = covariance.margins_of_gaps(pairwise_critical_value(bot_count))
    separation = Separation(values[:, None] - values, gap_margins, np.zeros((bot_count, bot_count)))
    return EvenScores(values, covariance.margins(critical_value(2)), separation, game_variances)


def pairwise_critical_value(bot_count: int) -> float:
    """Return the critical value for telling two bots apart, corrected for all pairs and all looks."""
    return critical_value(EFFECTIVE_LOOKS * max(1, bot_count * (bot_count - 1) // 2))


def _game_variances(bots: Integers, residuals: Floats, bot_count: int) -> Floats:
    """Return the mean squared residual of each pair of bots, in the games that they shared."""
    squares = residuals**2
    sums, games = np.zeros((2, bot_count * bot_count))
    for seat in range(bots.shape[1]):
        pairs = (bots[:, [seat]] * bot_count + bots).ravel()
        sums += np.bincount(pairs, ((squares[:, [seat]] + squares) / 2).ravel(), len(sums))
        games += np.bincount(pairs, minlength=len(sums))
    prior_sum = _PRIOR_GAMES_FOR_A_VARIANCE * max(squares.mean(), _GAME_VARIANCE)
    return np.asarray((sums + prior_sum) / (games + _PRIOR_GAMES_FOR_A_VARIANCE)).reshape(bot_count, bot_count)


def _fit_correction(block: Block, bots: Integers, residuals: Floats, field_weights: Floats) -> _Correction:
    """Regress each bot's mean residual at a table on its opponents there, and evaluate that for the whole field."""
    bot_count = len(field_weights)
    table_starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    table_bots = bots[table_starts]
    table_games = np.diff(table_starts, append=len(bots)).astype(float)
    table_means = np.add.reduceat(residuals, table_starts) / table_games[:, None]

    game_weights, table_errors = np.zeros((2, *table_bots.shape))
    shifts, unobserved_variance, degrees_of_freedom = np.zeros((3, bot_count))
    for bot in range(bot_count):
        tables, seats = np.nonzero(table_bots == bot)
        # The design matrix has a row for each of the bot's tables, and a column for each bot that sat there. The last
        # column is the shift that all opponents share. So the work grows with the opponents met, not with the field.
        seated, columns = np.unique(table_bots[tables], return_inverse=True)
        design = np.zeros((len(tables), len(seated) + 1))
        design[np.arange(len(tables))[:, None], columns.reshape(-1, block.seats)] = 1 / (block.seats - 1)
        design[:, np.flatnonzero(seated == bot)] = 0
        design[:, -1] = 1
        prior_variances = np.append(np.full(len(seated), PAIR_PRIOR_SD**2), _TABLE_SIZE_PRIOR_SD**2)
        target_weights = np.append(field_weights[bot, seated], field_weights[bot].sum())
        games = table_games[tables]
        means = table_means[tables, seats]
        penalty = np.diag(_GAME_VARIANCE / prior_variances)
        estimator = np.linalg.solve(design.T @ (games[:, None] * design) + penalty, design.T)
        game_weights[tables, seats] = weights = target_weights @ estimator
        shifts[bot] = weights @ (games * means)
        imbalance = target_weights - (weights * games) @ design
        never_met = np.delete(field_weights[bot], seated)
        unobserved_variance[bot] = imbalance**2 @ prior_variances + never_met @ never_met * PAIR_PRIOR_SD**2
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
