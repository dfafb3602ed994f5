"""The closed set of things that a bot can do wrong."""

from dataclasses import dataclass
from typing import Literal

from arena.common.text import count

FaultKind = Literal[
    "build", "startup", "timeout", "crash", "memory", "bad_reply", "illegal_action", "output_limit", "abandoned"
]


class BotFault(Exception):
    """Raised by a seat. Scripts read `kind`; authors read `detail`, which holds nothing that varies between runs."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


@dataclass(frozen=True)
class Fault:
    """A forfeit in one game."""

    player: int
    kind: str
    detail: str
    event: int
    """How many events the game had seen when it happened."""
    decision: int
    """How many choices had been made."""


@dataclass(frozen=True)
class Doubt:
    """A fault that may come only from how a process was shared, between tables or between games in flight."""

    seat: int
    game: int
    """In flight, the first of those that it was being asked about."""
    kind: str
    detail: str
    games_before: int | None = None
    """What the process had played at earlier tables, or None for a fault in flight."""

    @property
    def circumstances(self) -> str:
        if self.games_before is None:
            return "with several games under way"
        return f"in a reused process, which had played {count(self.games_before, 'game')} at earlier tables"


class FaultInDoubt(Exception):
    """Ends a table, which is then played again by new processes, one game at a time."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt)
        self.doubt = doubt
