"""Define the results of a game and of a table."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.referee.faults import DoubtfulFault, Fault, VoidedFault
from arena.referee.process import TableSeat
from arena.referee.recording import Recording
from arena.referee.timing import BankHistory, Timing
from arena.sandbox.output import LogPart

Lineup = tuple[int, ...]
"""A lineup gives, for each player, the index of the table's bot that plays it."""


@dataclass(frozen=True)
class GameResult:
    """This is the result of one game. The places, logs, banks and luck each have one item for each player."""

    id: int
    lineup: Lineup
    places: list[int]
    faults: list[Fault]
    logs: list[list[LogPart]]
    banks: list[BankHistory]
    luck: list[float] | None = None


@dataclass(frozen=True)
class Redeal:
    """A redeal records that a seat's reused process faulted in a game, which was then dealt anew."""

    game: int
    number: int
    """This counts the game's redeals from 1. Another seat may have caused an earlier one."""


class ProcessHistory(NamedTuple):
    """A process history holds what is needed to send again every message that a seat's process received."""

    previous_seat: TableSeat | None = None
    """A reused process had this seat at its previous table."""
    games_before: int = 0
    parallel: bool = False
    in_flight: bool = False
    redeal: Redeal | None = None
    """After a redeal, a new process plays that game and the rest of the table."""
    paired_deals: bool = False
    """If this is true, the seat had one process for the first game of each rotation, one for the second, and so on."""


@dataclass(frozen=True)
class TableResult:
    """This is the result of one table. The timings and histories each have one item for each of the table's bots."""

    games: list[GameResult]
    recording: bytes
    timings: list[Timing]
    protections: list[str]
    histories: list[ProcessHistory] = field(default_factory=list)
    voided_faults: list[VoidedFault] = field(default_factory=list)
    doubt: DoubtfulFault | None = None
    """If the table was played twice, this is the fault that ended the first attempt."""
    worker: str = ""
    """This names the worker that played the table, if that was on a cluster."""

    @property
    def doubt_was_confirmed(self) -> bool:
        """Return whether the same bot had the same kind of fault when the table was played again."""
        if self.doubt is None:
            return False
        for game in self.games:
            for fault in game.faults:
                if game.lineup[fault.player] == self.doubt.seat and fault.kind == self.doubt.kind:
                    return True
        return False

    def first_games(self, games: int) -> "TableResult":
        """Return the result of only the first `games` games. The timings stay those of the whole table."""
        return replace(self, games=self.games[:games], recording=Recording(self.recording).first_games(games))
