"""A league, as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.spec import Entry
from arena.games.registry import GameSpec
from arena.limits import Limits

ROUND_ROBIN, GAUNTLET = "round_robin", "gauntlet"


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
    game: GameSpec
    seats: tuple[int, ...] = ()
    """Empty for the default, which depends on the number of bots."""
    games_per_bot: int = 200
    seed: int | None = None
    limits: Limits = field(default_factory=Limits)
    sandbox: bool = True
    allow_read: tuple[str, ...] = ()
    format: str = ROUND_ROBIN
    roster: Path | None = None
    grading: Grading | None = None
    path: Path | None = None
    places: Mapping[str, str] = field(default_factory=dict)
    """The file and line of each key, for errors that show only once the bots are found."""

    def where(self, key: str) -> str:
        return self.places.get(key) or self.places.get("bots", "")

    def private_paths(self) -> list[Path]:
        """The league's own files, which no bot may see."""
        game_file = None if self.game.source is None else Path(self.game.name)
        return [path for path in (self.path, self.roster, game_file) if path]
