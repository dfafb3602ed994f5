"""The figures of a league at one table size, or at all of them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from arena.ratings.bands import MOST_BOTS_IN_A_GRID, Band, Meeting
from arena.site.chart import Chart
from arena.site.progress import ProgressChart

_OPPONENTS_OF_A_LARGE_LEAGUE = 24


@dataclass(frozen=True)
class SeatResult:
    games: int
    win_rate: float
    mean_place: float


@dataclass(frozen=True)
class Leaderboard:
    seats: int | None
    rows: dict[str, dict[str, Any]]
    """The bots that have played, best first."""
    waiting: list[str]
    games: int
    meetings: dict[str, dict[str, Meeting]]
    """By bot, then opponent."""
    chart: Chart | None
    bands: list[Band]
    against_bands: dict[str, list[Meeting | None]]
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

    def opponents(self, name: str, always: Collection[str]) -> dict[str, Meeting]:
        """Those that a bot's page lists, best first: in a large league, `always` and the nearest in rank."""
        meetings = self.meetings[name]
        if not self.is_large:
            return meetings
        rank = self.rows[name]["rank"]
        by_distance = sorted(meetings, key=lambda opponent: abs(self.rows[opponent]["rank"] - rank))
        shown = {*by_distance[:_OPPONENTS_OF_A_LARGE_LEAGUE], *always}
        return {opponent: meeting for opponent, meeting in meetings.items() if opponent in shown}
