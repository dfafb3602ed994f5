"""What a bot has used: at a table, and in one game."""

from dataclasses import dataclass
from math import ceil

from msgspec import UNSET, UnsetType

from arena.common.limits import Limits

BankHistory = list[tuple[int, int]]
"""For each turn of a game that drew on the bank: how many turns the bot had answered with it, and what was left."""


@dataclass
class Timing:
    """What one seat used at one table."""

    moves: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    slowest_start: float = 0.0
    peak_memory: int = 0
    bank_used: float = 0.0
    """The most in any one game."""


class Part:
    """A process's part in one game."""

    def __init__(self, limits: Limits, timing: Timing, number: int | UnsetType = UNSET) -> None:
        self.number = number
        """What its messages call the game, if it said `parallel`."""
        self.bank_ms = limits.bank_ms
        """What is left."""
        self.bank_history: BankHistory = []
        self._limits, self._timing = limits, timing
        self._move_seconds = limits.move_ms / 1000
        self._turns = 0

    def charge(self, seconds: float) -> None:
        """For a turn that was answered in time."""
        timing = self._timing
        self._turns += 1
        timing.moves += 1
        timing.seconds += seconds
        if seconds > timing.slowest:
            timing.slowest = seconds
        if seconds > self._move_seconds and self.bank_ms:
            self.bank_ms = max(0, self.bank_ms - ceil(round(1000 * (seconds - self._move_seconds), 3)))
            timing.bank_used = max(timing.bank_used, (self._limits.bank_ms - self.bank_ms) / 1000)
            self.bank_history.append((self._turns, self.bank_ms))
