"""A seat taken by a bot process."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from arena.common.limits import Limits
from arena.common.text import quote
from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.faults import BotFault
from arena.referee.process import BotProcess, Promises
from arena.referee.timing import Part, Timing
from arena.sandbox import host
from arena.sandbox.clock import SYSTEM_CLOCK, Clock
from arena.sandbox.command import CannotExecute, Command
from arena.sandbox.output import Log, without_host_paths
from arena.sandbox.transport import Surroundings, Transport

FAULTS_TO_ABANDON = 3


class ProcessSeat:
    """One bot at one table. Unless it is given a process, one starts with the first game, and again after a fault."""

    def __init__(self, start: Callable[[], Transport], clock: Clock, game: Game, limits: Limits) -> None:
        """`start` gives the transport to a new process, or raises CannotExecute."""
        self.timing = Timing()
        self.process: BotProcess | None = None
        self.promises = Promises()
        """Those of its latest process."""
        self.part = Part(limits, self.timing)
        """In the latest game."""
        self.log = Log()
        self._start, self._clock, self._game, self._limits = start, clock, game, limits
        self._surroundings = Surroundings()
        self._faults_in_a_row = 0
        self._failure_to_start: BotFault | None = None

    @classmethod
    def running(cls, command: Command, game: Game, limits: Limits) -> Self:
        """A seat for a process on this host."""
        return cls(partial(host.start, command), SYSTEM_CLOCK, game, limits)

    def adopt(self, process: BotProcess) -> None:
        """Go on with one that has been greeted."""
        self.process, self.promises = process, process.promises
        self.log, self._surroundings = process.channel.output.log, process.channel.transport.surroundings

    def greet(self) -> None:
        try:
            transport = self._start()
        except CannotExecute as error:
            advice = "Check `run`, and that a script starts with #!."
            raise self._forfeit(
                BotFault("startup", f"Cannot start {quote(error.program)}: {error}. {advice}")
            ) from None
        self.process = process = BotProcess(transport, self._clock, self._game, self._limits, self.log)
        self._surroundings = transport.surroundings
        try:
            self.timing.slowest_start = max(self.timing.slowest_start, process.greet())
        except BotFault as fault:
            raise self._forfeit(fault) from None
        self.promises = process.promises

    def get_ready(self) -> None:
        """Start a process ahead of the next game. If that fails, it is that game which is forfeited."""
        if self.process is None:
            try:
                self.greet()
            except BotFault as fault:
                self._failure_to_start = fault

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.part = Part(self._limits, self.timing)
        if failure := self._failure_to_start:
            self._failure_to_start = None
            raise failure
        if self._faults_in_a_row >= FAULTS_TO_ABANDON:
            raise BotFault(
                "abandoned", "It faulted in three games in a row at this table. Fix the first of those faults."
            )
        if self.process is None:
            self.greet()
        assert self.process is not None
        self.part = self.process.start_game(you, players, seed, self.timing)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        process = self.process
        assert process is not None
        try:
            return process.ask(self.part, view, events, legal)
        except BotFault as fault:
            raise self._forfeit(fault) from None

    def game_end(self, places: list[int], events: list[Json]) -> None:
        assert self.process is not None
        self._faults_in_a_row = 0
        self.process.end_game(self.part, places, events)

    def log_to(self, log: Log) -> Log:
        """From now on."""
        if self.process:
            self.process.channel.collect()
            self.process.channel.output.log = log
        self.log = log
        return log

    def take_log(self) -> str:
        """What the bot has printed since the last call."""
        return self.text_of(self.log_to(self.log))

    def text_of(self, log: Log) -> str:
        """It leaves the log empty."""
        text = log.take()
        return text and without_host_paths(text, self._surroundings)

    def finish(self, keep: bool = False) -> None:
        """After the table's last game. If it is to be kept and is fit to go on, its process is left, paused."""
        if not (process := self.process):
            return
        if not keep:
            process.finish()
        elif process.rest():
            return
        self.close()

    def hand_over(self) -> BotProcess | None:
        """Its process, if it has one, which is then the caller's to close."""
        process, self.process = self.process, None
        if process:
            self.timing.peak_memory = max(self.timing.peak_memory, process.channel.transport.peak_memory)
        return process

    def close(self) -> None:
        if process := self.hand_over():
            process.close()

    def _forfeit(self, fault: BotFault) -> BotFault:
        self._faults_in_a_row += 1
        self.close()
        return fault
