"""What a store holds, as values."""

from dataclasses import dataclass
from typing import Any

from arena.bots.spec import Blame
from arena.league.model import Grading
from arena.limits import Limits
from arena.referee.faults import Fault
from arena.roster.reading import Student


@dataclass(frozen=True)
class Settings:
    """The league, as of its latest run."""

    name: str
    game: str
    game_file: str | None
    game_version: str | None
    rules: dict[str, Any]
    limits: Limits
    seed: str
    """The secret, in decimal: it is too large for most JSON readers."""
    seats: tuple[int, ...]
    games_per_bot: int
    format: str
    allow_read: tuple[str, ...]
    roster: tuple[Student, ...] | None
    grading: Grading | None

    @property
    def version_of_game(self) -> str:
        """A store that names none was played under an installed game's first."""
        return self.game_version or "1"


@dataclass(frozen=True)
class StoredBot:
    name: str
    version: str
    language: str
    origin: str
    staff: bool
    identities: tuple[str, ...]
    excluded_kind: str | None
    excluded: str | None
    """Why it is left out of the schedule."""
    blame: Blame = "bot"

    @property
    def may_be_blameless(self) -> bool:
        """Whether it was left out for what may be the host's failure. A store without `blame` says so in words."""
        return self.blame != "bot" or (self.excluded or "").startswith(("This host has no `", "Bots cannot see `"))


@dataclass(frozen=True)
class StoredGame:
    id: int
    table: int
    bots: list[str]
    """By player."""
    places: list[int]
    faults: list[Fault]

    @property
    def rated(self) -> bool:
        return len(self.faults) < len(self.bots)


@dataclass(frozen=True)
class MoveTimes:
    moves: int
    seconds: float
    slowest: float
    peak_memory: int
