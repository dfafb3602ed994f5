"""A league, as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import Entry
from arena.league.grading import Grading, Served
from arena.league.setup import Setup

ROUND_ROBIN, GAUNTLET, LADDER = "round_robin", "gauntlet", "ladder"
COMPARISON = "comparison"
"""The format of the results that `compare` keeps."""

LEAGUE_FILE = "league.yaml"

BY_TRUESKILL, BY_SCORE = "trueskill", "score"


@dataclass(frozen=True)
class RosterRules:
    """How the roster is read. They are stored with the results."""

    sheet: str = ""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By field, the titles that the league names."""
    teams: bool = True
    matches: Mapping[str, str] = field(default_factory=dict)
    """By student or team: a submission."""
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class ServerRules:
    """A league's `serve`. The limits on uploads are each team's."""

    upload_size: int = 10 * MB
    uploads_per_hour: int = 20
    uploads_in_all: int = 200 * MB
    margin: float = 0.03
    games_per_bot: int = 500
    """Both are the live ladder's."""


@dataclass(frozen=True)
class League:
    name: str
    entries: tuple[Entry, ...]
    setup: Setup
    games_per_bot: int = 200
    seed: int | None = None
    format: str = ROUND_ROBIN
    rank_by: str = BY_TRUESKILL
    margin: float | None = None
    """Only a ladder has one: how near two scores are to count as equal. Its `games_per_bot` is a cap."""
    roster: Path | None = None
    roster_rules: RosterRules = field(default_factory=RosterRules)
    grading: Grading | None = None
    anonymous: bool = False
    server: ServerRules = field(default_factory=ServerRules)
    served: Served | None = None
    """Only a live competition's ladder and final have it."""
    path: Path | None = None
    places: Mapping[str, str] = field(default_factory=dict)
    """The file and line of each key, for errors that show only once the bots are found."""

    def where(self, key: str) -> str:
        return self.places.get(key) or self.places.get("bots", "")
