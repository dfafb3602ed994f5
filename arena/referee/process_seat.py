"""A seat taken by a bot process, over protocol version 1."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from math import ceil
from typing import Any, Self

import msgspec

from arena.games.interface import Game
from arena.games.registry import game_failure
from arena.limits import NO_TIME_LIMIT_MS, Limits
from arena.referee.channel import Channel, Exited
from arena.referee.diagnosis import Breakdown, Cause, diagnose
from arena.referee.faults import BotFault
from arena.referee.output import Flooded
from arena.referee.replies import answers_turn, index_of, parse_reply
from arena.sandbox.clock import SYSTEM_CLOCK, Clock, Pace, TimeUp
from arena.sandbox.command import CannotExecute, Command
from arena.sandbox.output import Log, without_host_paths
from arena.sandbox.pipes import Pipes
from arena.sandbox.transport import OverAllowance, Surroundings, Transport
from arena.text import quote

Json = dict[str, Any]

BankHistory = list[tuple[int, int]]
"""For each turn of a game that drew on the bank: how many turns the bot had answered with it, and what was left."""

PROTOCOL = 1
FAULTS_TO_ABANDON = 3
SECONDS_TO_EXIT = 0.3

_FAILURES = (TimeUp, Exited, Flooded, OverAllowance)
_NO_JSON = (TypeError, ValueError, OverflowError, RecursionError)
"""What encoding a message raises. Only the game's part of one can be at fault."""


class _Turn(msgspec.Struct, tag="turn", gc=False):
    id: int
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    time_ms: int
    bank_ms: int


class _PlainReply(msgspec.Struct, gc=False):
    id: int
    action: int


_encode = msgspec.json.Encoder().encode
_decode_plain_reply = msgspec.json.Decoder(_PlainReply).decode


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


class ProcessSeat:
    """One bot at one table. Its process starts with the first game, and again after a fault."""

    def __init__(self, start: Callable[[], Transport], clock: Clock, game: Game, limits: Limits) -> None:
        """`start` gives the transport to a new process, or raises CannotExecute."""
        self.timing = Timing()
        self._start = start
        self._clock = clock
        self._game = game
        self._limits = limits
        self._pace = Pace(limits.move_ms / 1000)
        self.bank_ms = limits.bank_ms
        """What is left in this game."""
        self._bank_history: BankHistory = []
        self._turns_before_game = 0
        self._log = Log()
        self._surroundings = Surroundings()
        self._channel: Channel | None = None
        self._turn = 0
        self._faults_in_a_row = 0
        self._notices = b""
        """Messages that need no answer wait for the next turn: the bot is paused until then anyway."""

    @classmethod
    def running(cls, command: Command, game: Game, limits: Limits) -> Self:
        """A seat for a process on this host."""
        return cls(partial(Pipes, command), SYSTEM_CLOCK, game, limits)

    def greet(self) -> None:
        game, limits = self._game, self._limits
        hello = self._line("hello", protocol=PROTOCOL, game=game.name, rules=game.rules, limits=asdict(limits))
        try:
            transport = self._start()
        except CannotExecute as error:
            advice = "Check `run`, and that a script starts with #!."
            raise self._forfeit(
                BotFault("startup", f"Cannot start {quote(error.program)}: {error}. {advice}")
            ) from None
        # Without a time limit the bot is under a debugger, which a pause at every turn would upset.
        self._channel = channel = Channel(transport, self._clock, self._log, limits.move_ms != NO_TIME_LIMIT_MS)
        self._surroundings, self._turn, self._notices = transport.surroundings, 0, b""
        try:
            for line in channel.lines(channel.ask(hello, Pace(limits.startup_ms / 1000))):
                if (parse_reply(line) or {}).get("ready") is True:
                    break
                channel.output.note(line)
            self.timing.slowest_start = max(self.timing.slowest_start, channel.settle())
        except _FAILURES as failure:
            raise self._forfeit(diagnose(self._breakdown(failure, channel))) from None

    def game_start(self, you: int, players: int, seed: int) -> None:
        if self._faults_in_a_row >= FAULTS_TO_ABANDON:
            raise BotFault(
                "abandoned", "It faulted in three games in a row at this table. Fix the first of those faults."
            )
        if self._channel is None:
            self.greet()
        self.bank_ms, self._turns_before_game = self._limits.bank_ms, self._turn
        self._notices += self._line("game_start", you=you, players=players, seed=seed)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        channel = self._channel
        assert channel is not None
        self._turn = turn = self._turn + 1
        try:
            message = _encode(_Turn(turn, view, events, legal, self._limits.move_ms, self.bank_ms)) + b"\n"
        except _NO_JSON as error:
            raise game_failure(self._game.name, error) from error
        if self._notices:
            message, self._notices = self._notices + message, b""
        try:
            printed = channel.ask(message, self._pace, self.bank_ms / 1000)
            choice = -1
            if printed.find(b"\n") + 1 == len(printed):  # Nearly always one line, with an index: skip the slow way.
                try:
                    reply = _decode_plain_reply(printed)
                    if reply.id == turn and printed.isascii():
                        choice = reply.action
                except (ValueError, RecursionError, msgspec.DecodeError):
                    pass
            if not 0 <= choice < len(legal):
                choice = self._read_reply(channel, printed, legal)
            seconds = channel.settle()
        except _FAILURES as failure:
            raise self._forfeit(diagnose(self._breakdown(failure, channel))) from None
        timing = self.timing
        timing.moves += 1
        timing.seconds += seconds
        if seconds > timing.slowest:
            timing.slowest = seconds
        if seconds > self._pace.limit and self.bank_ms:
            self.bank_ms = max(0, self.bank_ms - ceil(round(1000 * (seconds - self._pace.limit), 3)))
            timing.bank_used = max(timing.bank_used, (self._limits.bank_ms - self.bank_ms) / 1000)
            self._bank_history.append((turn - self._turns_before_game, self.bank_ms))
        return choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._faults_in_a_row = 0
        self._notices += self._line("game_end", places=places, events=events)

    def take_log(self) -> str:
        """What the bot has printed since the last call."""
        if self._channel:
            self._channel.collect()
        text = self._log.take()
        return text and without_host_paths(text, self._surroundings)

    def take_bank_history(self) -> BankHistory:
        """Of the game that has just ended."""
        history, self._bank_history = self._bank_history, []
        return history

    def finish(self) -> None:
        """Give the bot a moment to exit by itself. Nothing that it does now is a fault."""
        if self._channel:
            with suppress(*_FAILURES):
                self._channel.transport.inspect()
                self._channel.finish(self._notices, Pace(SECONDS_TO_EXIT))
            self.close()

    def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            self.timing.peak_memory = max(self.timing.peak_memory, channel.transport.peak_memory)
            channel.close()

    def _read_reply(self, channel: Channel, printed: bytes, legal: Sequence[Json]) -> int:
        for line in channel.lines(printed):
            reply = parse_reply(line)
            try:
                if reply is not None and answers_turn(reply, self._turn):
                    return index_of(reply["action"], legal, self._game)
            except BotFault as fault:
                channel.settle()  # A late reply is a timeout, whatever it says.
                detail = f"On turn {self._turn} it replied {quote(line.strip())}, but {fault.detail}"
                raise self._forfeit(BotFault(fault.kind, detail)) from None
            channel.output.note(line)
        raise AssertionError("lines() ends only by raising")

    def _breakdown(self, cause: Cause, channel: Channel) -> Breakdown:
        output = channel.output
        unfinished = bytes(output.unfinished)  # Before anything that came too late joins it.
        channel.collect()
        return Breakdown(
            cause,
            self._turn,
            self._limits,
            self._surroundings,
            unread_input=bool(channel.transport.unsent),
            last_line=output.last_line,
            unfinished_line=unfinished,
            stderr=output.stderr_tail,
        )

    def _forfeit(self, fault: BotFault) -> BotFault:
        self._faults_in_a_row += 1
        self.close()
        return fault

    def _line(self, kind: str, **fields: object) -> bytes:
        try:
            return _encode({"type": kind, **fields}) + b"\n"
        except _NO_JSON as error:
            raise game_failure(self._game.name, error) from error
