"""Define the faults, which are the fixed set of things that a bot can do wrong."""

from dataclasses import dataclass
from typing import Literal

from arena.common.text import format_count

FaultKind = Literal[
    "build", "startup", "timeout", "crash", "memory", "bad_reply", "illegal_action", "output_limit", "abandoned"
]


class BotFault(Exception):
    """A seat raises this when its bot does something wrong.

    Scripts read `kind`. Authors read `detail`, which holds nothing that varies between runs.
    """

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


@dataclass(frozen=True)
class Fault:
    """A fault records one player's forfeit of one game."""

    player: int
    kind: str
    detail: str
    event: int
    """This is the number of events that the game had when the fault happened."""
    decision: int
    """This is the number of choices that had been made when the fault happened."""


@dataclass(frozen=True)
class DoubtfulFault:
    """This fault may come only from sharing a process between tables, or between games that were played at once."""

    seat: int
    game: int
    """If several games were under way, this is the first of those that the process was being asked about."""
    kind: str
    detail: str
    games_before: int | None = None
    """The process had played this many games at earlier tables. It is None if several games were under way."""

    @property
    def circumstances(self) -> str:
        if self.games_before is None:
            return "with several games under way"
        return f"in a reused process, which had played {format_count(self.games_before, 'game')} at earlier tables"


class FaultInDoubt(Exception):
    """This signal ends a table, which is then played again by new processes, one game at a time."""

    def __init__(self, doubt: DoubtfulFault) -> None:
        super().__init__(doubt)
        self.doubt = doubt
