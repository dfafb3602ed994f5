"""The figures of a league at one table size, or at all of them."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import ceil, floor
from typing import Any, NamedTuple

from arena.report.site.chart import Chart
from arena.report.site.progress import ProgressChart
from arena.results.ratings.bands import MOST_BOTS_IN_A_GRID, Band

_OPPONENTS_OF_A_LARGE_LEAGUE = 24
_PEERS_OF_A_LARGE_LEAGUE = 6
_SHADES = 9


class Verdict(StrEnum):
    """How one bot's score stands to another's. A letter each keeps every pair of 400 bots light enough for a page."""

    AHEAD = "a"
    EQUAL = "e"
    CLOSE = "c"
    BEHIND = "b"
    NONE = "n"
    """One has no score, or they are the same bot."""


class Cell(NamedTuple):
    """A bot's results against an opponent, or a band of them."""

    games: int
    score: float
    clear: bool
    """Whether the score is further from 50% than luck explains."""

    @property
    def shade(self) -> int:
        """From 0, far behind, to 8. The middle one is never used: a clear result has a side."""
        middle = _SHADES // 2
        steps = min(middle, max(1, round(abs(self.score - 0.5) * 12)))
        return middle + steps if self.score > 0.5 else middle - steps


@dataclass(frozen=True)
class SeatResult:
    games: int
    win_rate: float
    mean_place: float


@dataclass(frozen=True)
class Peers:
    count: int
    names: list[str]
    """Best first. In a large league, only the nearest in rank."""


@dataclass(frozen=True)
class Leaderboard:
    seats: int | None
    rows: dict[str, dict[str, Any]]
    """The bots that have played, best first."""
    waiting: list[str]
    games: int
    verdicts: dict[str, str]
    """By bot: how each of the rows stands to it, as a `Verdict` each."""
    meetings: dict[str, dict[str, Cell]]
    """By bot, then opponent."""
    chart: Chart | None
    bands: list[Band]
    """Only if the heat map has too many opponents for a column each."""
    against_bands: dict[str, list[Cell | None]]
    """By bot, then band."""
    by_score: bool
    luck_note: str | None
    disagreements: list[tuple[str, str]]
    """A bot with a clearly higher score, and one that TrueSkill rates above it."""
    progress: ProgressChart | None
    open_pairs: int | None
    """Both are a ladder's."""

    @property
    def page(self) -> str:
        return f"seats-{self.seats}.html" if self.seats else "index.html"

    @property
    def ranks(self) -> int:
        return len(self.rows) + len(self.waiting)

    @property
    def is_large(self) -> bool:
        return len(self.rows) > MOST_BOTS_IN_A_GRID

    @property
    def has_clear_cell(self) -> bool:
        """In the heat map."""
        rows = self.against_bands.values() if self.bands else (row.values() for row in self.meetings.values())
        return any(cell and cell.clear for row in rows for cell in row)

    @cached_property
    def against_next(self) -> dict[str, str]:
        """How each bot stands to the one of the next rank, which may be yet to play."""
        by_rank = {row["rank"]: self.verdicts[name] for name, row in self.rows.items()}
        return {
            name: by_rank[row["rank"] + 1][index] if row["rank"] + 1 in by_rank else Verdict.NONE
            for index, (name, row) in enumerate(self.rows.items())
        }

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The ends of the axis that the intervals are drawn on. It holds them all, and 50%."""
        ends = [0.45, 0.55, *(end for row in self.rows.values() for end in row["score_interval"] or ())]
        return floor(20 * min(ends)) / 20, ceil(20 * max(ends)) / 20

    def across(self, score: float) -> float:
        """A score's place on that axis, as a percentage."""
        low, high = self.scale
        return round(100 * (score - low) / (high - low), 1)

    def is_outscored(self, name: str) -> bool:
        """Whether a bot that is ranked below it clearly scores more."""
        return Verdict.AHEAD in self.verdicts[name][list(self.rows).index(name) :]

    def peers(self, name: str, verdict: str) -> Peers:
        """The bots that stand so to this one."""
        found = [other for other, own in zip(self.rows, self.verdicts[name], strict=True) if own == verdict]
        shown = self._nearest(name, found, _PEERS_OF_A_LARGE_LEAGUE)
        return Peers(len(found), [other for other in found if other in shown])

    def opponents(self, name: str, always: Collection[str]) -> list[str]:
        """Those that a bot's page lists, best first: in a large league, `always` and the nearest in rank."""
        shown = {*self._nearest(name, self.meetings[name], _OPPONENTS_OF_A_LARGE_LEAGUE), *always}
        return [opponent for opponent in self.meetings[name] if opponent in shown]

    def _nearest(self, name: str, others: Collection[str], most: int) -> set[str]:
        if not self.is_large:
            return set(others)
        rank = self.rows[name]["rank"]
        return set(sorted(others, key=lambda other: abs(self.rows[other]["rank"] - rank))[:most])
