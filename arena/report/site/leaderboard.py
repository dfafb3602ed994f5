"""Hold the figures that a leaderboard shows, for one table size or for all sizes together."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import ceil, floor, sqrt
from typing import Any, NamedTuple

from arena.report.site.chart import Chart
from arena.report.site.version_chart import ProgressChart
from arena.results.ratings.bands import MAX_BOTS_IN_GRID, Band

_MAX_OPPONENTS_IN_A_LARGE_LEAGUE = 24
_MAX_PEERS_IN_A_LARGE_LEAGUE = 6
_SHADES = 9


class Verdict(StrEnum):
    """A verdict says how one bot's score compares with another's.

    Each is one letter, so that all the pairs of 400 bots still fit in a page.
    """

    AHEAD = "a"
    EQUAL = "e"
    CLOSE = "c"
    BEHIND = "b"
    NONE = "n"
    """One of the bots has no score, or they are the same bot."""


class Cell(NamedTuple):
    """A cell of the heat map holds a bot's results against one opponent, or against a band of ranks."""

    games: int
    score: float
    clear: bool
    """A score is clear if it is further from 50% than luck explains."""
    luck_margin: float
    """Luck could put the score this far from 50%. It is 0 if every game was a repeat, so that none was tested."""
    tables_differ: bool

    @property
    def is_strong_but_not_clear(self) -> bool:
        """Return whether the score is not clear, although it would pass a plain test of that many games."""
        return not self.clear and abs(self.score - 0.5) > 1 / sqrt(self.games)  # That is two standard errors.

    @property
    def luck_limit(self) -> str:
        """Return the most extreme score that luck could explain, on this score's side of 50%."""
        if not 0 < self.luck_margin < 0.5:
            return "any result"
        if self.score > 0.5:
            return f"up to {ceil(100 * (0.5 + self.luck_margin))}%"
        return f"down to {floor(100 * (0.5 - self.luck_margin))}%"

    @property
    def why_not_clear(self) -> str:
        if not self.luck_margin or abs(self.score - 0.5) > self.luck_margin:
            return "Games that only repeat each other prove nothing."
        if self.tables_differ:
            cause = "the result depends a lot on the table, so these games prove less"
        else:
            cause = "among so many cells, a few look this strong by chance"
        return f"Luck could explain {self.luck_limit} here, because {cause}."

    @property
    def shade(self) -> int:
        """Return the cell's colour, from 0 (far behind) to 8 (far ahead).

        The middle one is never used, because a clear result is either ahead or behind.
        """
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
    """Peers are the bots that have the same verdict against one bot."""

    count: int
    names: list[str]
    """The best bot comes first. In a large league, only the bots nearest in rank are named."""


@dataclass(frozen=True)
class Leaderboard:
    seats: int | None
    rows: dict[str, dict[str, Any]]
    """The rows are the bots that have played, best first."""
    waiting: list[str]
    """These bots have not played yet."""
    games: int
    verdicts: dict[str, str]
    """Each bot's string has a `Verdict` letter for each row, which says how that row compares with the bot."""
    meetings: dict[str, dict[str, Cell]]
    """The head-to-head results are keyed by bot, and then by opponent."""
    chart: Chart | None
    """The ratings are drawn only if they decide the order."""
    bands: list[Band]
    """Opponents are grouped into bands of ranks only if the heat map cannot have a column for each."""
    against_bands: dict[str, list[Cell | None]]
    """Each bot has one cell for each band."""
    by_score: bool
    luck_note: str | None
    disagreements: list[tuple[str, str]]
    """In each pair, the first bot has a clearly higher score, but TrueSkill rates the second one higher."""
    progress: ProgressChart | None
    open_pairs: int | None
    """This many pairs of bots are not settled yet. Only a ladder has this number, and a `progress` chart."""

    @property
    def page(self) -> str:
        return f"seats-{self.seats}.html" if self.seats else "index.html"

    @property
    def ranks(self) -> int:
        return len(self.rows) + len(self.waiting)

    @property
    def is_large(self) -> bool:
        return len(self.rows) > MAX_BOTS_IN_GRID

    @property
    def has_clear_cell(self) -> bool:
        """Return whether the heat map has any result that luck cannot explain."""
        rows = self.against_bands.values() if self.bands else (row.values() for row in self.meetings.values())
        return any(cell and cell.clear for row in rows for cell in row)

    @cached_property
    def against_next(self) -> dict[str, str]:
        """Return each bot's verdict against the bot of the next rank. There is none if that bot has not played."""
        verdicts_by_rank = {row["rank"]: self.verdicts[name] for name, row in self.rows.items()}
        verdicts = {}
        for index, (name, row) in enumerate(self.rows.items()):
            next_rank = row["rank"] + 1
            verdicts[name] = verdicts_by_rank[next_rank][index] if next_rank in verdicts_by_rank else Verdict.NONE
        return verdicts

    @cached_property
    def scale(self) -> tuple[float, float]:
        """Return the ends of the axis on which the score intervals are drawn. It includes all of them, and 50%."""
        ends = [0.45, 0.55]
        for row in self.rows.values():
            ends += row["score_interval"] or ()
        return floor(20 * min(ends)) / 20, ceil(20 * max(ends)) / 20

    def axis_position(self, score: float) -> float:
        """Return a score's position on the axis of the score intervals, as a percentage."""
        low, high = self.scale
        return round(100 * (score - low) / (high - low), 1)

    def is_outscored(self, name: str) -> bool:
        """Return whether a bot of a lower rank clearly scores more than this one."""
        return Verdict.AHEAD in self.verdicts[name][list(self.rows).index(name) :]

    def peers(self, name: str, verdict: str) -> Peers:
        """Return the bots that have this verdict against the named bot."""
        peers = [
            other
            for other, other_verdict in zip(self.rows, self.verdicts[name], strict=True)
            if other_verdict == verdict
        ]
        shown = self._nearest(name, peers, _MAX_PEERS_IN_A_LARGE_LEAGUE)
        return Peers(len(peers), [other for other in peers if other in shown])

    def opponents(self, name: str, always: Collection[str]) -> list[str]:
        """Return the opponents that a bot's page lists, best first.

        A large league lists only those in `always`, and those nearest in rank.
        """
        shown = {*self._nearest(name, self.meetings[name], _MAX_OPPONENTS_IN_A_LARGE_LEAGUE), *always}
        return [opponent for opponent in self.meetings[name] if opponent in shown]

    def _nearest(self, name: str, others: Collection[str], limit: int) -> set[str]:
        if not self.is_large:
            return set(others)
        rank = self.rows[name]["rank"]
        return set(sorted(others, key=lambda other: abs(self.rows[other]["rank"] - rank))[:limit])
