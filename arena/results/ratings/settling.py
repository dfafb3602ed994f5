"""Which pairs of a ladder are settled: told apart, equal within the margin, or at the cap on games."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np

from arena.league.schedule.tables import Table
from arena.results.ratings.even_scores import LOOKS, critical_for_pairs
from arena.results.ratings.outcomes import Flags, Floats
from arena.results.ratings.scores import Scores, critical_value

Settled = Literal["apart", "equal", "cap"]


def games_between(versions: Sequence[str], sizes: Sequence[int], tables: Iterable[Table]) -> dict[int, Floats]:
    """By table size and pair. Games that everyone forfeited are among them, so that those too come to an end."""
    index = {version: number for number, version in enumerate(versions)}
    met = {size: np.zeros((len(versions), len(versions))) for size in sizes}
    for table in tables:
        if len(table.bots) in met:
            members = np.array([index[version] for version in table.bots])
            met[len(members)][members[:, None], members] += table.games
    return met


@dataclass(frozen=True)
class Settlement:
    scores: Scores
    met: dict[int, Floats]
    """As `games_between` gives it."""
    margin: float
    cap: int

    @cached_property
    def even_games(self) -> Floats:
        """By bot: the games that it has at every table size, as far as they are spread evenly over the field."""
        bots = len(self.scores.values)
        themselves = np.diag(np.full(bots, np.inf))
        by_size = [(met + themselves).min(axis=1) * (bots - 1) / (size - 1) for size, met in self.met.items()]
        return np.min(by_size, axis=0) if by_size else np.zeros(bots)

    @cached_property
    def open(self) -> Flags:
        """By pair."""
        apart = self.scores.separation.clear
        return np.asarray(~(apart | self.equal | self._capped | np.eye(len(apart), dtype=bool)))

    @property
    def open_pairs(self) -> int:
        return int(self.open.sum()) // 2

    def of(self, bot: int, other: int) -> Settled | None:
        if self.scores.separation.clear[bot, other]:
            return "apart"
        if self.equal[bot, other]:
            return "equal"
        return "cap" if self._capped[bot, other] else None

    def at_most(self, more_games: int | None, bot: int, other: int) -> int:
        """The cap settles a pair, if so many more games do not first."""
        to_the_cap = ceil(self.cap - self.even_games[[bot, other]].min())
        return min(more_games or to_the_cap, to_the_cap)

    @cached_property
    def equal(self) -> Flags:
        """Each such claim stands by itself, unlike those that tell bots apart."""
        gaps, noise = self.scores.separation.gaps, self.scores.separation.noise
        return np.asarray(np.abs(gaps) + noise * critical_value(LOOKS) / critical_for_pairs(len(gaps)) <= self.margin)

    @cached_property
    def _capped(self) -> Flags:
        at_the_cap = self.even_games >= self.cap
        return np.asarray(at_the_cap[:, None] & at_the_cap)
