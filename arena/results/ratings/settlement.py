"""Decide which pairs of bots on a ladder are settled, and so need no more games.

A pair is settled if its bots are told apart, are equal within the margin, or have both reached the cap on games.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np

from arena.league.schedule.tables import Table
from arena.results.ratings.even_scores import EFFECTIVE_LOOKS, pairwise_critical_value
from arena.results.ratings.outcomes import Flags, Floats
from arena.results.ratings.scores import Scores, critical_value

PairStatus = Literal["apart", "equal", "cap"]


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

    scores: Scores
    shared_games: dict[int, Floats]
    """These are the matrices that `count_shared_games` returns."""
    margin: float
    cap: int

    @cached_property
    def even_games(self) -> Floats:
        """Return how many games each bot would have if it had met every opponent as rarely as its least-met one.

        With several table sizes, the lowest such number counts.
        """
        bot_count = len(self.scores.values)
        infinite_diagonal = np.diag(np.full(bot_count, np.inf))
        by_size = [
            (games + infinite_diagonal).min(axis=1) * (bot_count - 1) / (size - 1)
            for size, games in self.shared_games.items()
        ]
        return np.min(by_size, axis=0) if by_size else np.zeros(bot_count)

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
        games_to_cap = ceil(self.cap - self.even_games[[bot, other]].min())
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
    def _capped(self) -> Flags:
        at_the_cap = self.even_games >= self.cap
        return np.asarray(at_the_cap[:, None] & at_the_cap)
