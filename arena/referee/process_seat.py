"""Seat a bot process at a table, and restart it after a fault."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from arena.common.limits import Limits
from arena.common.text import quote
from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.faults import BotFault
from arena.referee.process import BotProcess, Promises
from arena.referee.timing import GameTimer, Timing
from arena.sandbox import host
from arena.sandbox.clock import SYSTEM_CLOCK, Clock
from arena.sandbox.command import CannotExecuteError, Command
from arena.sandbox.output import Log, LogPart, join_log
from arena.sandbox.traces import without_host_paths
from arena.sandbox.transport import RunEnvironment, Transport

FAULTS_TO_ABANDON = 3
"""After this many faults in a row, a bot forfeits the rest of its table's games without being started."""


class ProcessSeat:
    """A process seat is one bot at one table.

    Unless the seat adopts a process, it starts one for the first game. It starts a new process after each fault.
    """

    def __init__(self, start: Callable[[], Transport], clock: Clock, game: Game, limits: Limits) -> None:
        """Create a seat with no process. `start` returns a new process's transport, or raises CannotExecuteError."""
        self.timing = Timing()
        self.process: BotProcess | None = None
        self.promises = Promises()
        """These are the promises of the seat's latest process."""
        self.timer = GameTimer(limits, self.timing)
        """This is the timer of the latest game."""
        self.log = Log()
        self._start = start
        self._clock = clock
        self._game = game
        self._limits = limits
        self._environment = RunEnvironment()
        self._faults_in_a_row = 0
        self._startup_fault: BotFault | None = None

    @classmethod
    def for_command(cls, command: Command, game: Game, limits: Limits) -> Self:
        """Return a seat that runs this command on this host."""
        return cls(partial(host.start, command), SYSTEM_CLOCK, game, limits)

    def adopt(self, process: BotProcess) -> None:
        """Continue with a process that has already answered hello."""
        self.process = process
        self.promises = process.promises
        self.log = process.channel.output.log
        self._environment = process.channel.transport.environment

    def greet(self) -> None:
        """Start a new process and wait for its reply to hello. Raise BotFault if that fails."""
        try:
            transport = self._start()
        except CannotExecuteError as error:
            advice = "Check `run`, and that a script starts with #!."
            raise self._record_fault(
                BotFault("startup", f"Cannot start {quote(error.program)}: {error}. {advice}")
            ) from None
        self.process = process = BotProcess(transport, self._clock, self._game, self._limits, self.log)
        self._environment = transport.environment
        try:
            with self.log.between_turns():
                self.timing.slowest_start = max(self.timing.slowest_start, process.greet())
        except BotFault as fault:
            raise self._record_fault(fault) from None
        self.promises = process.promises

    def start_early(self) -> None:
        """Start a process before the next game, if there is none. If that fails, the bot forfeits that game."""
        if self.process is None:
            try:
                self.greet()
            except BotFault as fault:
                self._startup_fault = fault

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.timer = GameTimer(self._limits, self.timing)
        if fault := self._startup_fault:
            self._startup_fault = None
            raise fault
        if self._faults_in_a_row >= FAULTS_TO_ABANDON:
            raise BotFault(
                "abandoned", "It faulted in three games in a row at this table. Fix the first of those faults."
            )
        if self.process is None:
            self.greet()
        assert self.process is not None
        self.timer = self.process.start_game(you, players, seed, self.timing)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        process = self.process
        assert process is not None
        try:
            return process.ask(self.timer, view, events, legal)
        except BotFault as fault:
            raise self._record_fault(fault) from None

    def game_end(self, places: list[int], events: list[Json]) -> None:
        assert self.process is not None
        self._faults_in_a_row = 0
        self.process.end_game(self.timer, places, events)

    def forget_fault(self) -> None:
        """Do not count the latest fault towards abandoning the table, because its game was voided."""
        self._faults_in_a_row -= 1

    def log_to(self, log: Log) -> Log:
        """Send what the bot prints from now on to this log, and return the log."""
        if self.process:
            self.process.channel.read_pending()
            self.process.channel.output.log = log
        self.log = log
        return log

    def take_log(self) -> str:
        """Return what the bot has printed since the last call."""
        return join_log(self.take_parts(self.log_to(self.log)))

    def take_parts(self, log: Log) -> list[LogPart]:
        """Return the parts of a log without this host's paths, and clear the log."""
        return [LogPart(move, without_host_paths(text, self._environment)) for move, text in log.take_parts()]

    def finish(self, keep: bool = False) -> None:
        """End the process after the table's last game. With `keep`, leave it paused instead if it can play on."""
        process = self.process
        if not process:
            return
        if not keep:
            process.finish()
        elif process.pause_after_table():
            return
        self.close()

    def release_process(self) -> BotProcess | None:
        """Remove the process from this seat and return it, if there is one. The caller must then close it."""
        process = self.process
        self.process = None
        if process:
            self.timing.peak_memory = max(self.timing.peak_memory, process.channel.transport.peak_memory)
        return process

    def close(self) -> None:
        if process := self.release_process():
            process.close()

    def _record_fault(self, fault: BotFault) -> BotFault:
        self._faults_in_a_row += 1
        self.close()
        return fault
