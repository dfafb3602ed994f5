"""How games are played, whoever plays them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.bots.packages import Dependencies
from arena.games.registry import GameSpec
from arena.limits import NO_TIME_LIMIT_MS, Limits


@dataclass(frozen=True)
class Setup:
    game: GameSpec
    limits: Limits = field(default_factory=Limits)
    sandbox: bool = True
    allow_read: tuple[str, ...] = ()
    dependencies: Dependencies = field(default_factory=Dependencies)
    seats: tuple[int, ...] = ()
    """Empty for the default, which depends on the number of bots."""
    luck_off: str = ""
    """What turned the measuring of luck off, if anything did."""
    private: tuple[Path, ...] = ()
    """The league's own files, which no bot may see."""

    def relaxed(self, sandbox: bool = True, time_limit: bool = True) -> "Setup":
        unlimited = replace(self.limits, move_ms=NO_TIME_LIMIT_MS, startup_ms=NO_TIME_LIMIT_MS)
        return replace(self, limits=self.limits if time_limit else unlimited, sandbox=self.sandbox and sandbox)

    def hiding(self, path: Path | None) -> "Setup":
        return replace(self, private=(*self.private, path)) if path else self
