"""A league, as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.spec import Entry
from arena.league.setup import Setup

ROUND_ROBIN, GAUNTLET = "round_robin", "gauntlet"
COMPARISON = "comparison"
"""The format of the results that `compare` keeps."""

BY_TRUESKILL, BY_SCORE = "trueskill", "score"


@dataclass(frozen=True)
class Benchmark:
    """Points for finishing ahead of one staff bot in at least `share` of the games played against it."""

    points: float
    share: float


@dataclass(frozen=True)
class Grading:
    base: float = 0.0
    """Points for any bot that plays."""
    beat: Mapping[str, Benchmark] = field(default_factory=dict)
    rank_bonus: tuple[tuple[int, int, float], ...] = ()
    """First rank, last rank and points."""


@dataclass(frozen=True)
class League:
    name: str
    entries: tuple[Entry, ...]
    setup: Setup
    games_per_bot: int = 200
    seed: int | None = None
    format: str = ROUND_ROBIN
    rank_by: str = BY_TRUESKILL
    roster: Path | None = None
    grading: Grading | None = None
    path: Path | None = None
    places: Mapping[str, str] = field(default_factory=dict)
    """The file and line of each key, for errors that show only once the bots are found."""

    def where(self, key: str) -> str:
        return self.places.get(key) or self.places.get("bots", "")
