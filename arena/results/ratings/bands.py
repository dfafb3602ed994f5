"""Head-to-head scores against groups of opponents, for a league too large for a column each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from arena.results.ratings.outcomes import Outcomes

MOST_BOTS_IN_A_GRID = 64

_BANDS = 10


@dataclass(frozen=True)
class Meeting:
    games: int
    score: float
    """The share of them in which the bot finished ahead of the opponent."""


@dataclass(frozen=True)
class Band:
    """Bots of consecutive ranks."""

    first_rank: int
    names: Sequence[str]

    @property
    def last_rank(self) -> int:
        return self.first_rank + len(self.names) - 1


def rank_bands(ranked: Sequence[str], only: Collection[str] = ()) -> list[Band]:
    """At most ten bands of one width or, given `only`, a band for each of those bots."""
    if only:
        return [Band(rank, [name]) for rank, name in enumerate(ranked, 1) if name in only]
    width = max(1, ceil(len(ranked) / _BANDS))
    return [Band(start + 1, ranked[start : start + width]) for start in range(0, len(ranked), width)]


def meetings_with(bands: Sequence[Band], outcomes: Outcomes) -> dict[str, list[Meeting | None]]:
    """By bot, then band. A game counts once for each of the band's bots that played in it."""
    shared, ahead = outcomes.pairings()
    index = {name: number for number, name in enumerate(outcomes.names)}
    meetings: dict[str, list[Meeting | None]] = {name: [] for name in outcomes.names}
    for band in bands:
        members = [index[name] for name in band.names]
        totals = zip(outcomes.names, shared[:, members].sum(axis=1), ahead[:, members].sum(axis=1), strict=True)
        for name, games, games_ahead in totals:
            meetings[name].append(Meeting(int(games), round(float(games_ahead / games), 4)) if games else None)
    return meetings
