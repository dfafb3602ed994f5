"""Record the time and the memory that a bot has used, at a table and in one game."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from msgspec import UNSET, UnsetType

from arena.common.limits import Limits

BankHistory = list[tuple[int, int]]
"""A bank history has a pair for each turn of a game that spent time from the bank.

The pair is the number of that turn among the bot's turns in the game, from 1, and the milliseconds that were left.
"""


@dataclass
class Timing:
    """A timing is what one seat used at one table. Times are in seconds, and memory is in bytes."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    slowest_start: float = 0.0
    peak_memory: int = 0
    bank_used: float = 0.0
    """This is the most that the bot spent from its bank in any one game."""

    @staticmethod
    def total(timings: Sequence["Timing"]) -> "Timing":
        return Timing(
            moves=sum(timing.moves for timing in timings),
            seconds=sum(timing.seconds for timing in timings),
            slowest=max(timing.slowest for timing in timings),
            slowest_start=max(timing.slowest_start for timing in timings),
            peak_memory=max(timing.peak_memory for timing in timings),
            bank_used=max(timing.bank_used for timing in timings),
        )


class GameTimer:
    """A game timer charges a process for its turns in one game, and keeps its time bank for that game."""

    def __init__(self, limits: Limits, timing: Timing, game_number: int | UnsetType = UNSET) -> None:
        self.game_number = game_number
        """Messages identify the game by this number, if the bot said `parallel`."""
        self.bank_ms = limits.bank_ms
        """This much is left in the bank."""
        self.bank_history: BankHistory = []
        self._limits = limits
        self._timing = timing
        self._move_seconds = limits.move_ms / 1000
        self._turns = 0

    def charge(self, seconds: float) -> None:
        """Record a turn that was answered in time, and take any time over the move limit from the bank."""
        timing = self._timing
        self._turns += 1
        timing.moves += 1
        timing.seconds += seconds
        if seconds > timing.slowest:
            timing.slowest = seconds
        if seconds > self._move_seconds and self.bank_ms:
            overtime_ms = ceil(round(1000 * (seconds - self._move_seconds), 3))
            self.bank_ms = max(0, self.bank_ms - overtime_ms)
            timing.bank_used = max(timing.bank_used, (self._limits.bank_ms - self.bank_ms) / 1000)
            self.bank_history.append((self._turns, self.bank_ms))
