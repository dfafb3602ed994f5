"""Describe how games are played, whichever bots play them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.common.limits import NO_TIME_LIMIT_MS, Limits
from arena.games.registry import GameSpec
from arena.league.bots.packages import Dependencies

REUSE_AUTO, REUSE_ALL, REUSE_OFF = "auto", "true", "off"


@dataclass(frozen=True)
class Setup:
    """A setup holds the game, the limits and the sandbox options that apply to every bot."""

    game: GameSpec
    limits: Limits = field(default_factory=Limits)
    sandbox: bool = True
    allow_read: tuple[str, ...] = ()
    dependencies: Dependencies = field(default_factory=Dependencies)
    seats: tuple[int, ...] = ()
    """These are the table sizes. If there are none, the default depends on the number of bots."""
    reuse: str = REUSE_AUTO
    """This says whose processes are kept between tables: those of bots that say `reusable`, all of them, or none."""
    luck_off: str = ""
    """This is the reason why luck is not measured. It is empty if nothing turned the measuring off."""
    private: tuple[Path, ...] = ()
    """These are the league's own files, which no bot may see."""

    def relaxed(self, *, keep_sandbox: bool, keep_time_limits: bool = True) -> "Setup":
        """Return a copy in which the sandbox or the time limits may be turned off. It never turns the sandbox on."""
        unlimited = replace(self.limits, move_ms=NO_TIME_LIMIT_MS, startup_ms=NO_TIME_LIMIT_MS)
        limits = self.limits if keep_time_limits else unlimited
        return replace(self, limits=limits, sandbox=self.sandbox and keep_sandbox)

    def with_private_file(self, path: Path | None) -> "Setup":
        """Return a copy that also hides this file from the bots."""
        return replace(self, private=(*self.private, path)) if path else self
