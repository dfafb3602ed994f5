"""Estimate the covariance of the scores with the sandwich estimator.

Games are taken as the independent units. The errors are then widened if the cluster-robust estimate over whole tables
is larger. A table's games share opponents and processes, but a few tables alone would give too noisy an estimate.

A residual is a player's result minus what the Bradley-Terry model expects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from arena.results.ratings.outcomes import Block, Floats, Integers, outer_sums

_PRIOR_VARIANCE = 4.0
"""This is added to the variance of a bot's total, so that a short streak proves nothing. It fades as games are added.
"""
_MIN_DEGREES_OF_FREEDOM = 4
_MIN_TABLES_PER_GROUP = 3
_MAX_GAMES_RATIO = 1.1


@dataclass(frozen=True)
class ScoreCovariance:
    """This holds two estimates of the scores' covariance matrix: one from single games, and one from whole tables."""

    by_game: Floats
    by_table: Floats
    tables: Floats
    """This counts each bot's tables."""
    fitted_means: Floats
    """This many means were fitted to each bot's tables. Each one uses up a degree of freedom."""

    def margins(self, critical: float) -> Floats:
        """Return each score's margin of error at this critical value."""
        return _margins(
            np.diag(self.by_game), np.diag(self.by_table), self.tables - self.fitted_means, self.fitted_means, critical
        )

    def margins_of_gaps(self, critical: float) -> Floats:
        """Return the margin of error of the gap between each pair of scores, at this critical value."""
        degrees_of_freedom = self.tables - self.fitted_means
        return _margins(
            _variances_of_gaps(self.by_game),
            _variances_of_gaps(self.by_table),
            np.minimum.outer(degrees_of_freedom, degrees_of_freedom),
            np.maximum.outer(self.fitted_means, self.fitted_means),
            critical,
        )


def estimate_covariance(
    blocks: Sequence[Block], results: Sequence[Floats], probabilities: Floats, jacobian: Floats
) -> ScoreCovariance:
    """Return the sandwich estimates of the scores' covariance.

    `probabilities` is what the model expects of each pair of bots. `jacobian` is the derivative of each score with
    respect to each bot's total result.
    """
    bot_count = len(probabilities)
    by_game, by_table = np.zeros((2, bot_count, bot_count))
    tables, fitted_means = np.zeros((2, bot_count))
    for block, block_results in zip(blocks, results, strict=True):
        bots, residuals = residuals_by_bot(block, block_results, probabilities)
        table_starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
        fitted_means += _centre_if_balanced(bots, residuals, table_starts, bot_count) * block.seats / bot_count
        by_game += outer_sums(bots, residuals, bot_count)
        by_table += outer_sums(bots[table_starts], np.add.reduceat(residuals, table_starts), bot_count)
        tables += np.bincount(bots[table_starts].ravel(), minlength=bot_count)
    extra_variance = np.diag(prior_variance(np.diag(by_game)))
    from_games = jacobian @ (by_game + extra_variance) @ jacobian.T
    from_tables = jacobian @ (by_table + extra_variance) @ jacobian.T
    return ScoreCovariance(from_games, from_tables, tables, np.maximum(fitted_means, 1))


def intraclass_correlation(block: Block, probabilities: Floats) -> float:
    """Return a high estimate of the correlation between a bot's residuals at one table.

    Return 0 if there are too few tables to estimate it.
    """
    bots, residuals = residuals_by_bot(block, block.results, probabilities)
    table_starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    fitted_means: float = _centre_if_balanced(bots, residuals, table_starts, len(probabilities))
    if not fitted_means:
        fitted_means = (len(np.unique(bots)) - 1) / (block.seats - 1)
    squares = np.add.reduceat(residuals**2, table_starts).sum(axis=1)
    excess_if_fully_correlated = squares @ (np.diff(table_starts, append=len(bots)) - 1)
    degrees_of_freedom = len(table_starts) - fitted_means
    if degrees_of_freedom < 1 or excess_if_fully_correlated <= 0:
        return 0.0
    between_tables = (np.add.reduceat(residuals, table_starts) ** 2).sum() * len(table_starts) / degrees_of_freedom
    between_tables *= 1 + np.sqrt(2 / degrees_of_freedom / (block.seats - 1))  # This adds one standard error.
    return float(np.clip((between_tables - squares.sum()) / excess_if_fully_correlated, 0, 1))


def residuals_by_bot(block: Block, results: Floats, probabilities: Floats) -> tuple[Integers, Floats]:
    """Return the bots of each game and their residuals, with a row for each game.

    Each row is sorted by bot, so that a bot keeps the same column in all the games of a table.
    """
    expected = sum(probabilities[block.bots, block.bots[:, [seat]]] for seat in range(block.seats))
    residuals = results - (expected - 0.5) / (block.seats - 1)
    order = block.bots.argsort(axis=1)
    return np.take_along_axis(block.bots, order, axis=1), np.take_along_axis(residuals, order, axis=1)


def prior_variance(sum_of_squares: Floats) -> Floats:
    """Return the variance to add to each bot's total, given the sum of its squared residuals."""
    return _PRIOR_VARIANCE**2 / (_PRIOR_VARIANCE + 2 * sum_of_squares)


def _centre_if_balanced(bots: Integers, residuals: Floats, table_starts: Integers, bot_count: int) -> int:
    """If the schedule is balanced, subtract each group's mean from its residuals in place.

    A group is a set of bots that play together. Return the number of groups, or 0 if the schedule is not balanced.
    """
    if (groups := _group_ids_if_balanced(bots, table_starts, bot_count)) is None:
        return 0
    # In a balanced schedule, a bot's advantage over one particular opponent is part of its true score, not an error.
    for column in residuals.T:
        column -= (np.bincount(groups, column) / np.bincount(groups))[groups]
    return int(groups.max()) + 1


def _group_ids_if_balanced(bots: Integers, table_starts: Integers, bot_count: int) -> Integers | None:
    """Return a number for each game's group of bots, or None if the schedule is not balanced.

    It is balanced if every possible group has played about equally often, and at several tables.
    """
    distinct_groups, group_of_table, tables = np.unique(
        bots[table_starts], axis=0, return_inverse=True, return_counts=True
    )
    if len(distinct_groups) != comb(bot_count, bots.shape[1]) or tables.min() < _MIN_TABLES_PER_GROUP:
        return None
    if (distinct_groups[:, 1:] == distinct_groups[:, :-1]).any():  # Some bot has several seats at one table.
        return None
    groups = np.repeat(group_of_table.ravel(), np.diff(table_starts, append=len(bots)))
    games = np.bincount(groups)
    return groups if games.max() <= _MAX_GAMES_RATIO * games.min() else None


def _margins(
    game_variances: Floats, table_variances: Floats, degrees_of_freedom: Floats, fitted_means: Floats, critical: float
) -> Floats:
    """Return margins of error from the variances by game, widened by any excess in the variances by table.

    A few tables understate their own variance, and need Student's t. Its quantile is approximated here by the
    Cornish-Fisher expansion around the normal quantile.
    """
    freedom = np.maximum(degrees_of_freedom, _MIN_DEGREES_OF_FREEDOM)
    squared = critical**2
    t_factor = 1 + (squared + 1) / (4 * freedom) + (5 * squared**2 + 16 * squared + 3) / (96 * freedom**2)
    variances = game_variances + t_factor**2 * np.maximum(
        0, table_variances * (1 + fitted_means / freedom) - game_variances
    )
    return np.asarray(critical * np.sqrt(np.maximum(variances, 1e-18)))


def _variances_of_gaps(covariance: Floats) -> Floats:
    variances = np.diag(covariance)
    return np.asarray(variances[:, None] + variances - 2 * covariance, dtype=np.float64)
