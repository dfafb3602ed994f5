"""Which differences between bots are more than luck.

Each bot gets a strength by least squares, so that the difference between two predicts how often one finishes ahead of
the other. Its error is estimated with games as the independent units, and widened by whatever more whole tables
show: a table's games share opponents and processes, but a few tables alone would give too noisy an estimate.
"""

from dataclasses import dataclass
from math import ceil, log10
from statistics import NormalDist

import numpy as np

from arena.ratings.outcomes import Block, Floats, Integers, Outcomes

CONFIDENCE = 0.95

# Each bot's errors are reckoned as if it had also played this many coin-flips, so that a short streak proves nothing.
_DOUBTFUL_GAMES = 8.0
_LEAST_FREEDOM = 4
_RIDGE = 1e-6


@dataclass(frozen=True)
class Separation:
    """By pair of bots: the row's lead over the column, as a multiple of what luck could explain."""

    leads: Floats

    def rank_range(self, bot: int) -> tuple[int, int]:
        return 1 + int((self.leads[bot] < -1).sum()), len(self.leads) - int((self.leads[bot] > 1).sum())

    def apart(self, upper: int, lower: int) -> bool:
        return bool(self.leads[upper, lower] > 1)

    def more_games(self, upper: int, lower: int, games: int) -> int | None:
        """How many more games each would tell two bots apart, if their gap stayed as it is. None if far too many."""
        lead = abs(float(self.leads[upper, lower]))
        if lead < 0.05:
            return None
        more = max(10.0, games * (1 / lead**2 - 1))
        step = 10 ** max(1, int(log10(more)) - 1)
        return int(ceil(more / step) * step)


def separate(outcomes: Outcomes) -> Separation:
    size = len(outcomes.names)
    information = np.zeros((size, size))
    totals = np.zeros(size)
    for block in outcomes.blocks:
        met = _outer_sums(block.bots, np.ones(block.bots.shape), size)
        information += _weight(block) * (np.diag(met.sum(axis=1)) - met)
        totals += np.bincount(block.bots.ravel(), _scores(block).ravel(), size)
    # The ridge gives bots that no chain of games connects an enormous error instead of none.
    inverse = np.linalg.inv(information + _RIDGE * np.eye(size) + 1 / max(size, 1)).astype(np.float64)
    strengths = inverse @ totals
    # Bonferroni over all pairs: the claims hold together, so that copies of one bot are not told apart by chance.
    critical = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / max(2, size * (size - 1)))
    variances = _variances(outcomes, strengths, inverse, critical)
    gaps = strengths[:, None] - strengths
    return Separation(np.round(gaps / (critical * np.sqrt(np.maximum(variances, 1e-18))), 6))


def _variances(outcomes: Outcomes, strengths: Floats, inverse: Floats, critical: float) -> Floats:
    """For each pair, the variance of the gap between their strengths: the sandwich estimate."""
    size = len(strengths)
    by_game, by_table, tables = np.zeros((size, size)), np.zeros((size, size)), np.zeros(size)
    for block in outcomes.blocks:
        own = strengths[block.bots]
        surprises = _scores(block) - _weight(block) * (block.seats * own - own.sum(axis=1, keepdims=True))
        by_game += _outer_sums(block.bots, surprises, size)
        bots, sums = _sum_by_table(block, surprises)
        by_table += _outer_sums(bots, sums, size)
        tables += np.bincount(bots.ravel(), minlength=size)
    doubt = _DOUBTFUL_GAMES / 2 * np.eye(size)
    of_games, of_tables = (_variances_of_gaps(inverse @ (noise + doubt) @ inverse) for noise in (by_game, by_table))
    # Few tables understate their own scatter, and call for Student's t, here by its expansion around the normal.
    freedom = np.maximum(np.minimum.outer(tables, tables) - 1, _LEAST_FREEDOM)
    squared = critical**2
    student = 1 + (squared + 1) / (4 * freedom) + (5 * squared**2 + 16 * squared + 3) / (96 * freedom**2)
    return np.asarray(of_games + student**2 * np.maximum(0, of_tables * (1 + 1 / freedom) - of_games))


def _weight(block: Block) -> float:
    """The pairings within one game are not independent, so each counts for less at a larger table."""
    return 2 / block.seats


def _scores(block: Block) -> Floats:
    """For each game and player: half for every opponent behind, less half for every one ahead."""
    places = block.places
    margins = sum(np.sign(places[:, [seat]] - places) for seat in range(block.seats))
    return np.asarray(margins * (_weight(block) / 2), dtype=np.float64)


def _sum_by_table(block: Block, values: Floats) -> tuple[Integers, Floats]:
    by_bot = np.argsort(block.bots, axis=1)
    starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    sums = np.add.reduceat(np.take_along_axis(values, by_bot, axis=1), starts)
    return np.take_along_axis(block.bots, by_bot, axis=1)[starts], sums


def _outer_sums(bots: Integers, values: Floats, size: int) -> Floats:
    """The sum over rows of the outer product of each row's values, placed by bot."""
    sums = np.zeros(size * size)
    for seat in range(bots.shape[1]):
        sums += np.bincount((bots[:, [seat]] * size + bots).ravel(), (values[:, [seat]] * values).ravel(), size * size)
    return sums.reshape(size, size)


def _variances_of_gaps(covariance: Floats) -> Floats:
    own = np.diag(covariance)
    return np.asarray(own[:, None] + own - 2 * covariance, dtype=np.float64)
