"""Compute head-to-head scores against groups of opponents, for a league that is too large for a column per bot."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from arena.results.ratings.outcomes import Outcomes

MAX_BOTS_IN_GRID = 64

_MAX_BANDS = 10


@dataclass(frozen=True)
class BandScore:
    """A band score is one bot's result against one band of opponents."""

    games: int
    score: float
    """The score is the share of those games in which the bot finished ahead of the opponent."""


@dataclass(frozen=True)
class Band:
    """A band is a group of bots with consecutive ranks."""

    first_rank: int
    names: Sequence[str]

    @property
    def last_rank(self) -> int:
        return self.first_rank + len(self.names) - 1


def rank_bands(ranked: Sequence[str], only: Collection[str] = ()) -> list[Band]:
    """Split the ranking into at most ten bands of equal width. With `only`, make one band for each of those bots."""
    if only:
        return [Band(rank, [name]) for rank, name in enumerate(ranked, 1) if name in only]
    width = max(1, ceil(len(ranked) / _MAX_BANDS))
    return [Band(start + 1, ranked[start : start + width]) for start in range(0, len(ranked), width)]


def scores_against_bands(bands: Sequence[Band], outcomes: Outcomes) -> dict[str, list[BandScore | None]]:
    """Return each bot's score against each band, or None where they never met.

    A game counts once for each of the band's bots that played in it.
    """
    shared, ahead = outcomes.pairwise_totals()
    index = {name: number for number, name in enumerate(outcomes.names)}
    scores: dict[str, list[BandScore | None]] = {name: [] for name in outcomes.names}
    for band in bands:
        members = [index[name] for name in band.names]
        totals = zip(outcomes.names, shared[:, members].sum(axis=1), ahead[:, members].sum(axis=1), strict=True)
        for name, games, games_ahead in totals:
            scores[name].append(BandScore(int(games), round(float(games_ahead / games), 4)) if games else None)
    return scores
