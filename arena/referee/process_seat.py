"""A seat taken by a bot process, over protocol version 1."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import msgspec

from arena.games.interface import Game
from arena.limits import NO_TIME_LIMIT_MS, Limits
from arena.referee.channel import Channel, Exited, Flooded, TimeUp
from arena.referee.diagnosis import diagnose, without_host_paths
from arena.referee.faults import BotFault
from arena.referee.replies import answers_turn, index_of, parse_reply
from arena.sandbox.clock import tick_for
from arena.sandbox.command import CannotExecute, Command
from arena.sandbox.launch import OverAllowance
from arena.sandbox.output import Log
from arena.text import quote

Json = dict[str, Any]

PROTOCOL = 1
FAULTS_TO_ABANDON = 3
SECONDS_TO_EXIT = 0.3

_FAILURES = (TimeUp, Exited, Flooded, OverAllowance)


class _Turn(msgspec.Struct, tag="turn", gc=False):
    id: int
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    time_ms: int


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


class ProcessSeat:
    """One bot at one table. Its process starts with the first game, and again after a fault."""

    def __init__(self, command: Command, game: Game, limits: Limits) -> None:
        self.timing = Timing()
        self._command = command
        self._game = game
        self._limits = limits
        self._first_wait_ms = tick_for(limits.move_ms / 1000) * 1000
        self._log = Log()
        self._channel: Channel | None = None
        self._turn = 0
        self._faults_in_a_row = 0
        self._notices = b""
        """Messages that need no answer wait for the next turn: the bot is paused until then anyway."""

    def greet(self) -> None:
        try:
            # Without a time limit the bot is under a debugger, which a pause at every turn would upset.
            self._channel = channel = Channel(self._command, self._log, self._limits.move_ms != NO_TIME_LIMIT_MS)
        except CannotExecute as error:
            self._faults_in_a_row += 1
            program = self._command.argv[0]
            raise BotFault(
                "startup", f"Cannot start {quote(program)}: {error}. Check `run`, and that a script starts with #!."
            ) from None
        self._turn, self._notices = 0, b""
        hello = {
            "protocol": PROTOCOL,
            "game": self._game.name,
            "rules": self._game.rules,
            "limits": asdict(self._limits),
        }
        try:
            first = channel.send(_line("hello", hello), 0)
            for line in channel.lines(first, self._limits.startup_ms / 1000):
                if (parse_reply(line) or {}).get("ready") is True:
                    break
                channel.note(line)
            self.timing.slowest_start = max(self.timing.slowest_start, channel.pause())
        except _FAILURES as failure:
            raise self._forfeit(diagnose(failure, channel, 0, self._limits)) from None

    def game_start(self, you: int, players: int, seed: int) -> None:
        if self._faults_in_a_row >= FAULTS_TO_ABANDON:
            raise BotFault(
                "abandoned", "It faulted in three games in a row at this table. Fix the first of those faults."
            )
        if self._channel is None:
            self.greet()
        self._notices += _line("game_start", {"you": you, "players": players, "seed": seed})

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        channel = self._channel
        assert channel is not None
        self._turn = turn = self._turn + 1
        message = _encode(_Turn(turn, view, events, legal, self._limits.move_ms)) + b"\n"
        if self._notices:
            message, self._notices = self._notices + message, b""
        try:
            printed = channel.send(message, self._first_wait_ms)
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
            seconds = channel.pause()
        except _FAILURES as failure:
            raise self._forfeit(diagnose(failure, channel, turn, self._limits)) from None
        timing = self.timing
        timing.moves += 1
        timing.seconds += seconds
        if seconds > timing.slowest:
            timing.slowest = seconds
        return choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._faults_in_a_row = 0
        self._notices += _line("game_end", {"places": places, "events": events})

    def take_log(self) -> str:
        """What the bot has printed since the last call."""
        if self._channel:
            self._channel.collect_stderr()
        text = self._log.take()
        return text and without_host_paths(text, self._command.folder)

    def finish(self) -> None:
        """Give the bot a moment to exit by itself. Nothing that it does now is a fault."""
        if self._channel:
            with suppress(*_FAILURES):
                self._channel.child.inspect()
                self._channel.finish(self._notices, SECONDS_TO_EXIT)
            self.close()

    def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            self.timing.peak_memory = max(self.timing.peak_memory, channel.child.peak_memory)
            channel.close()

    def _read_reply(self, channel: Channel, printed: bytes, legal: Sequence[Json]) -> int:
        for line in channel.lines(printed, self._limits.move_ms / 1000):
            reply = parse_reply(line)
            try:
                if reply is not None and answers_turn(reply, self._turn):
                    return index_of(reply["action"], legal, self._game)
            except BotFault as fault:
                detail = f"On turn {self._turn} it replied {quote(line.strip())}, but {fault.detail}"
                raise self._forfeit(BotFault(fault.kind, detail)) from None
            channel.note(line)
        raise AssertionError("lines() ends only by raising")

    def _forfeit(self, fault: BotFault) -> BotFault:
        self._faults_in_a_row += 1
        self.close()
        return fault


def _line(kind: str, fields: Json) -> bytes:
    return _encode({"type": kind, **fields}) + b"\n"
