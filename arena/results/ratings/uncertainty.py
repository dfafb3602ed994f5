"""How far scores may be from the truth: the sandwich estimate.

Games are the independent units. The errors are then widened by whatever more whole tables show: a table's games share
opponents and processes, but a few tables alone would give too noisy an estimate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from arena.results.ratings.outcomes import Block, Floats, Integers, outer_sums

_DOUBT = 4.0
"""The variance added to that of a bot's total, at first: a short streak then proves nothing. It fades with evidence."""
_LEAST_FREEDOM = 4
_FEWEST_REPEATS = 3
_NEARLY_EQUAL = 1.1


@dataclass(frozen=True)
class Errors:
    """The covariance of the scores, as the games show it and as the tables do."""

    by_game: Floats
    by_table: Floats
    tables: Floats
    means: Floats
    """Both by bot: its tables, and how many means were fitted to them."""

    def margins(self, critical: float) -> Floats:
        return _margins(np.diag(self.by_game), np.diag(self.by_table), self.tables - self.means, self.means, critical)

    def margins_of_gaps(self, critical: float) -> Floats:
        spare = self.tables - self.means
        of_games, of_tables = _variances_of_gaps(self.by_game), _variances_of_gaps(self.by_table)
        return _margins(
            of_games, of_tables, np.minimum.outer(spare, spare), np.maximum.outer(self.means, self.means), critical
        )


def errors_of(blocks: Sequence[Block], results: Sequence[Floats], chances: Floats, by_total: Floats) -> Errors:
    """`chances` is what the strengths expect of each pair. `by_total` is how each score moves with each bot's total."""
    size = len(chances)
    by_game, by_table = np.zeros((2, size, size))
    tables, means = np.zeros((2, size))
    for block, own in zip(blocks, results, strict=True):
        bots, surprises = surprises_by_bot(block, own, chances)
        starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
        means += _centre_if_all_met(bots, surprises, starts, size) * block.seats / size
        by_game += outer_sums(bots, surprises, size)
        by_table += outer_sums(bots[starts], np.add.reduceat(surprises, starts), size)
        tables += np.bincount(bots[starts].ravel(), minlength=size)
    doubt = np.diag(doubt_of_a_streak(np.diag(by_game)))
    of_games, of_tables = (by_total @ (noise + doubt) @ by_total.T for noise in (by_game, by_table))
    return Errors(of_games, of_tables, tables, np.maximum(means, 1))


def likeness_within_tables(block: Block, chances: Floats) -> float:
    """The correlation between a bot's surprises at one table, on the high side. It is 0 if too few tables show it."""
    bots, surprises = surprises_by_bot(block, block.results, chances)
    starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    fitted = _centre_if_all_met(bots, surprises, starts, len(chances)) or (len(np.unique(bots)) - 1) / (block.seats - 1)
    squares = np.add.reduceat(surprises**2, starts).sum(axis=1)
    if_all_alike = squares @ (np.diff(starts, append=len(bots)) - 1)
    if (spare := len(starts) - fitted) < 1 or if_all_alike <= 0:
        return 0.0
    scatter = (np.add.reduceat(surprises, starts) ** 2).sum() * len(starts) / spare
    scatter *= 1 + np.sqrt(2 / spare / (block.seats - 1))  # One standard error more.
    return float(np.clip((scatter - squares.sum()) / if_all_alike, 0, 1))


def surprises_by_bot(block: Block, results: Floats, chances: Floats) -> tuple[Integers, Floats]:
    """By game: its bots in order, so that a table's columns hold, and their results less what the strengths expect."""
    expected = sum(chances[block.bots, block.bots[:, [seat]]] for seat in range(block.seats))
    surprises = results - (expected - 0.5) / (block.seats - 1)
    by_bot = block.bots.argsort(axis=1)
    return np.take_along_axis(block.bots, by_bot, axis=1), np.take_along_axis(surprises, by_bot, axis=1)


def doubt_of_a_streak(squares: Floats) -> Floats:
    """By bot, from the sum of its squared surprises."""
    return _DOUBT**2 / (_DOUBT + 2 * squares)


def _centre_if_all_met(bots: Integers, surprises: Floats, starts: Integers, size: int) -> int:
    """Takes each set of bots' own mean out of the surprises, and returns how many sets that was."""
    if (groups := _groups_if_all_met(bots, starts, size)) is None:
        return 0
    # That one bot does well against another is then no accident of the schedule, and so no error.
    for column in surprises.T:
        column -= (np.bincount(groups, column) / np.bincount(groups))[groups]
    return int(groups.max()) + 1


def _groups_if_all_met(bots: Integers, starts: Integers, size: int) -> Integers | None:
    """Each game's set of bots, as a number, if every possible set has played equally often and at several tables."""
    sets, of_table, tables = np.unique(bots[starts], axis=0, return_inverse=True, return_counts=True)
    if len(sets) != comb(size, bots.shape[1]) or tables.min() < _FEWEST_REPEATS or (sets[:, 1:] == sets[:, :-1]).any():
        return None
    groups = np.repeat(of_table.ravel(), np.diff(starts, append=len(bots)))
    games = np.bincount(groups)
    return groups if games.max() <= _NEARLY_EQUAL * games.min() else None


def _margins(of_games: Floats, of_tables: Floats, spare_tables: Floats, means: Floats, critical: float) -> Floats:
    """Few tables understate their own scatter, and call for Student's t, here by its expansion around the normal."""
    freedom, squared = np.maximum(spare_tables, _LEAST_FREEDOM), critical**2
    student = 1 + (squared + 1) / (4 * freedom) + (5 * squared**2 + 16 * squared + 3) / (96 * freedom**2)
    variances = of_games + student**2 * np.maximum(0, of_tables * (1 + means / freedom) - of_games)
    return np.asarray(critical * np.sqrt(np.maximum(variances, 1e-18)))


def _variances_of_gaps(covariance: Floats) -> Floats:
    own = np.diag(covariance)
    return np.asarray(own[:, None] + own - 2 * covariance, dtype=np.float64)
