"""Decide which pairs of bots on a ladder are settled, and so need no more games.

A pair is settled if its bots are told apart, are equal within the margin, or have reached the cap. The cap is a
precision: the one that the gap would have if each bot had `cap` games at each table size, spread evenly over all its
opponents.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np

from arena.league.schedule.tables import Table
from arena.results.ratings.even_scores import EFFECTIVE_LOOKS, PAIR_PRIOR_SD, EvenScores, pairwise_critical_value
from arena.results.ratings.outcomes import Flags, Floats
from arena.results.ratings.scores import critical_value

PairStatus = Literal["apart", "equal", "cap"]

_VARIANCE_OF_A_COIN = 0.25


def count_shared_games(versions: Sequence[str], sizes: Sequence[int], tables: Iterable[Table]) -> dict[int, Floats]:
    """Return how many games each pair has shared, as one matrix for each table size.

    Games that everyone forfeited are counted too, so that bots which always forfeit also reach the cap.
    """
    index = {version: number for number, version in enumerate(versions)}
    shared_games = {size: np.zeros((len(versions), len(versions))) for size in sizes}
    for table in tables:
        if len(table.bots) in shared_games:
            members = np.array([index[version] for version in table.bots])
            shared_games[len(members)][members[:, None], members] += table.games
    return shared_games


@dataclass(frozen=True)
class Settlement:
    """A settlement says which pairs of a ladder's bots are settled, and why."""

    scores: EvenScores
    shared_games: dict[int, Floats]
    """These are the matrices that `count_shared_games` returns."""
    margin: float
    cap: int

    def even_share(self, seats: int) -> float:
        """Return how many games each pair would share at this table size, if the cap were spread evenly."""
        return self.cap * (seats - 1) / (len(self.scores.values) - 1)

    @cached_property
    def pairing_variances(self) -> dict[int, Floats]:
        """Return, for each table size, the variance with which one shared game measures a pair's head-to-head score.

        A result at a large table is shared among several opponents, so it says less about each, and all the pairs
        there get the same variance.
        """
        shape = self.scores.separation.gaps.shape
        variances = {}
        for seats in self.shared_games:
            by_pair = self.scores.game_variances.get(seats, np.full(shape, _VARIANCE_OF_A_COIN))
            variances[seats] = by_pair if seats == 2 else np.full(shape, (seats - 1) * by_pair.mean())
        return variances

    def gap_variances(self, seats: int, shared_games: Floats | float) -> Floats:
        """Predict the variance of each pair's gap at one table size after so many games, up to a constant factor.

        A score is the mean of a bot's head-to-head scores. Two bots' own head-to-head moves both of their scores, in
        opposite directions, so it counts four times as much as any other.
        """
        head_to_head = 1 / (shared_games / self.pairing_variances[seats] + 1 / PAIR_PRIOR_SD**2)
        np.fill_diagonal(head_to_head, 0)
        by_bot = head_to_head.sum(axis=1)
        return np.asarray(by_bot[:, None] + by_bot + 2 * head_to_head)

    @cached_property
    def gap_variances_at_cap(self) -> dict[int, Floats]:
        allowance = 1 + 1e-9  # Exactly the even share must reach the cap, however the sums are rounded.
        return {seats: allowance * self.gap_variances(seats, self.even_share(seats)) for seats in self.shared_games}

    @cached_property
    def unsettled(self) -> Flags:
        """Return whether each pair still needs games."""
        apart = self.scores.separation.significant
        return np.asarray(~(apart | self.equal | self._capped | np.eye(len(apart), dtype=bool)))

    @property
    def open_pairs(self) -> int:
        return int(self.unsettled.sum()) // 2

    def status_of(self, bot: int, other: int) -> PairStatus | None:
        """Return why the pair is settled, or None if it is not."""
        if self.scores.separation.significant[bot, other]:
            return "apart"
        if self.equal[bot, other]:
            return "equal"
        return "cap" if self._capped[bot, other] else None

    def limit_to_cap(self, more_games: int | None, bot: int, other: int) -> int:
        """Return the smaller of `more_games`, if it is known, and the games that the pair needs to reach the cap."""
        games_to_cap = ceil(self.cap * (1 - self._share_of_cap[bot, other]))
        return min(more_games or games_to_cap, games_to_cap)

    @cached_property
    def equal(self) -> Flags:
        """Return whether each pair is equal within the margin.

        Unlike the test that tells bots apart, this equivalence test is not corrected for the number of pairs.
        """
        gaps = self.scores.separation.gaps
        corrected_margins = self.scores.separation.sampling_margin
        uncorrected_margins = corrected_margins * critical_value(EFFECTIVE_LOOKS) / pairwise_critical_value(len(gaps))
        return np.asarray(np.abs(gaps) + uncorrected_margins <= self.margin)

    @cached_property
    def _share_of_cap(self) -> Floats:
        """Return each pair's precision as a share of that at the cap, at the table size where it is lowest."""
        at_cap = self.gap_variances_at_cap
        shares = [at_cap[seats] / self.gap_variances(seats, games) for seats, games in self.shared_games.items()]
        return np.asarray(np.min(shares, axis=0))

    @cached_property
    def _capped(self) -> Flags:
        return self._share_of_cap >= 1
