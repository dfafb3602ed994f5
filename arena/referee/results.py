"""What comes of a table."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.referee.faults import Doubt, Fault
from arena.referee.process import Place
from arena.referee.recording import Recording
from arena.referee.timing import BankHistory, Timing

Lineup = tuple[int, ...]
"""For each player, which of the table's bots plays it."""


@dataclass(frozen=True)
class GameResult:
    id: int
    lineup: Lineup
    places: list[int]
    faults: list[Fault]
    logs: list[str]
    banks: list[BankHistory]
    luck: list[float] | None = None
    """All three by player."""


class ProcessHistory(NamedTuple):
    """What it takes to tell again all that a seat's process was sent."""

    came_from: Place | None = None
    games_before: int = 0
    parallel: bool = False
    in_flight: bool = False


@dataclass(frozen=True)
class TableResult:
    games: list[GameResult]
    recording: bytes
    """Empty if the games were played in-process."""
    timings: list[Timing]
    protections: list[str]
    histories: list[ProcessHistory] = field(default_factory=list)
    """Like the timings, by the table's bots."""
    doubt: Doubt | None = None
    """The fault that ended a first attempt at it."""

    @property
    def doubt_was_confirmed(self) -> bool:
        faults = ((game.lineup[fault.player], fault.kind) for game in self.games for fault in game.faults)
        return self.doubt is not None and (self.doubt.seat, self.doubt.kind) in faults

    def first(self, games: int) -> "TableResult":
        """Without its later games. The timings stay those of the whole table."""
        recording = self.recording and Recording(self.recording).first(games)
        return replace(self, games=self.games[:games], recording=recording)
