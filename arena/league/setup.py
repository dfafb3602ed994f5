"""How games are played, whoever plays them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.common.limits import NO_TIME_LIMIT_MS, Limits
from arena.games.registry import GameSpec
from arena.league.bots.packages import Dependencies

REUSE_AUTO, REUSE_ALL, REUSE_OFF = "auto", "true", "off"


@dataclass(frozen=True)
class Setup:
    game: GameSpec
    limits: Limits = field(default_factory=Limits)
    sandbox: bool = True
    allow_read: tuple[str, ...] = ()
    dependencies: Dependencies = field(default_factory=Dependencies)
    seats: tuple[int, ...] = ()
    """Empty for the default, which depends on the number of bots."""
    reuse: str = REUSE_AUTO
    """Whose processes go on from table to table: those of bots that say `reusable`, everyone's or nobody's."""
    luck_off: str = ""
    """What turned the measuring of luck off, if anything did."""
    private: tuple[Path, ...] = ()
    """The league's own files, which no bot may see."""

    def relaxed(self, sandbox: bool = True, time_limit: bool = True) -> "Setup":
        unlimited = replace(self.limits, move_ms=NO_TIME_LIMIT_MS, startup_ms=NO_TIME_LIMIT_MS)
        return replace(self, limits=self.limits if time_limit else unlimited, sandbox=self.sandbox and sandbox)

    def hiding(self, path: Path | None) -> "Setup":
        return replace(self, private=(*self.private, path)) if path else self
