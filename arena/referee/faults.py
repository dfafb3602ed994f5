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
class VoidedFault:
    """This fault may come only from reusing a process, so its game did not count and was dealt anew."""

    seat: int
    kind: str
    detail: str
    games_before: int
    """The process had played this many games at earlier tables."""

    @property
    def circumstances(self) -> str:
        return f"in a reused process, which had played {format_count(self.games_before, 'game')} at earlier tables"


@dataclass(frozen=True)
class DoubtfulFault:
    """This fault may come only from playing several games at once."""

    seat: int
    game: int
    """This is the first of the games that the process was being asked about."""
    kind: str
    detail: str


class FaultInDoubt(Exception):
    """This signal ends a table, which is then played again by new processes, one game at a time.

    Only an author's own comparisons have several games under way, so no rated table is ever played again for this.
    """

    def __init__(self, doubt: DoubtfulFault) -> None:
        super().__init__(doubt)
        self.doubt = doubt
