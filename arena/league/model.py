"""Hold a league as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import Entry
from arena.league.grading import Grading, ServerOverrides
from arena.league.setup import Setup

ROUND_ROBIN, GAUNTLET, LADDER = "round_robin", "gauntlet", "ladder"
COMPARISON = "comparison"
"""The results that `arena compare` stores have this format."""

LEAGUE_FILE = "league.yaml"

BY_TRUESKILL, BY_SCORE = "trueskill", "score"


@dataclass(frozen=True)
class RosterRules:
    """Roster rules say how the roster is read. They are stored with the results."""

    sheet: str = ""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """This maps a field, such as "id", to the column titles that the league file gives for it."""
    teams: bool = True
    matches: Mapping[str, str] = field(default_factory=dict)
    """This maps a student or a team to the submission that the teacher assigns to them."""
    ignore: tuple[str, ...] = ()
    groups_are_teams: bool = False
    """This is true if the league says `teams: on`, so that a column such as Group certainly holds teams."""


@dataclass(frozen=True)
class ServerRules:
    """Server rules hold a league's `serve` key. The limits on uploads apply to each team."""

    upload_size: int = 10 * MB
    uploads_per_hour: int = 20
    uploads_in_all: int = 200 * MB
    margin: float = 0.03
    games_per_bot: int = 500
    """This field and `margin` apply to the live ladder."""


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
    """Two scores within this margin count as equal. Only a ladder has one, and its `games_per_bot` is then a cap."""
    roster: Path | None = None
    roster_rules: RosterRules = field(default_factory=RosterRules)
    grading: Grading | None = None
    anonymous: bool | None = None
    """None stands for `auto`."""
    server: ServerRules = field(default_factory=ServerRules)
    served: ServerOverrides | None = None
    """Only the ladder and the final of a live competition have server overrides."""
    path: Path | None = None
    places: Mapping[str, str] = field(default_factory=dict)
    """This maps each key to its file and line, for errors that show only after the bots have been found."""

    @property
    def uses_aliases(self) -> bool:
        return bool(self.roster or self.grading) if self.anonymous is None else self.anonymous

    def location_of(self, key: str) -> str:
        """Return the file and line of a key, or those of `bots` if the key is absent."""
        return self.places.get(key) or self.places.get("bots", "")
