"""One bot process, from its greeting to its end, over protocol version 1."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import msgspec

from arena.common.limits import NO_TIME_LIMIT_MS, Limits
from arena.common.text import quote
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import game_failure
from arena.referee.channel import Channel, Exited
from arena.referee.diagnosis import Breakdown, Cause, diagnose
from arena.referee.faults import BotFault
from arena.referee.output import Flooded
from arena.referee.replies import answers_turn, index_of, parse_reply, plain_choice, plain_choices
from arena.referee.timing import Part, Timing
from arena.sandbox.clock import Clock, Pace, TimeUp
from arena.sandbox.output import Log
from arena.sandbox.transport import OverAllowance, Transport

Question = tuple[Part, Json, list[Json], Sequence[Json]]
"""A turn: its game, the view, the events and the legal actions."""

PROTOCOL = 1
SECONDS_AFTER_A_TABLE = 0.3

FAILURES = (TimeUp, Exited, Flooded, OverAllowance)
_NO_JSON = (TypeError, ValueError, OverflowError, RecursionError)
"""What encoding a message raises. Only the game's part of one can be at fault."""


class _Turn(msgspec.Struct, tag="turn", gc=False):
    id: int
    game: int | msgspec.UnsetType
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    time_ms: int
    bank_ms: int


_encode_lines = msgspec.json.Encoder().encode_lines


class Place(NamedTuple):
    table: int
    seat: int
    """An index into the table's bots."""


class BotProcess:
    """Whatever asks it something raises BotFault, and it is then fit only to be closed."""

    def __init__(self, transport: Transport, clock: Clock, game: Game, limits: Limits, log: Log) -> None:
        # Without a time limit the bot is under a debugger, which a pause at every turn would upset.
        self.channel = Channel(transport, clock, log, pausing=limits.move_ms != NO_TIME_LIMIT_MS)
        self.promises = Promises()
        self.games = 0
        """How many it has begun."""
        self.last_place: Place | None = None
        self.prints = False
        """Whether it has written to its log while it had several games under way."""
        self._game, self._limits = game, limits
        self._pace = Pace(limits.move_ms / 1000)
        self._turns = 0
        self._notices = b""
        """Messages that need no answer wait for the next turn: the bot is paused until then anyway."""

    def greet(self) -> float:
        """Returns the seconds that it took to be ready."""
        channel, game, limits = self.channel, self._game, self._limits
        self._notices = self._message([hello(game, limits)])
        try:
            for line in channel.lines(channel.ask(self._message(), Pace(limits.startup_ms / 1000))):
                if (reply := parse_reply(line) or {}).get("ready") is True:
                    break
                channel.output.note(line)
            self.promises = _promises_in(reply)
            return channel.settle()
        except FAILURES as failure:
            raise self._fault(failure, turn=0) from None

    def start_game(self, you: int, players: int, seed: int, timing: Timing) -> Part:
        self.games += 1
        part = Part(self._limits, timing, self.games if self.promises.parallel else msgspec.UNSET)
        self._notify("game_start", **_which_game(part), you=you, players=players, seed=seed)
        return part

    def end_game(self, part: Part, places: list[int], events: list[Json]) -> None:
        self._notify("game_end", **_which_game(part), places=places, events=events)

    def ask(self, part: Part, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """The index that it chooses."""
        self._turns = turn = self._turns + 1
        message = self._message([_Turn(turn, part.number, view, events, legal, self._limits.move_ms, part.bank_ms)])
        channel = self.channel
        try:
            printed = channel.ask(message, self._pace, part.bank_ms / 1000)
            if not 0 <= (choice := plain_choice(printed, turn)) < len(legal):
                choice = self._read_reply(printed, turn, legal)
            part.charge(channel.settle())
        except FAILURES as failure:
            raise self._fault(failure, turn) from None
        return choice

    def ask_together(self, questions: Sequence[Question]) -> list[int]:
        """Turns of different games, in one message. Each one's clock starts at the reply to the one before."""
        channel, move_ms, turn = self.channel, self._limits.move_ms, self._turns + 1
        turns = [
            _Turn(number, part.number, view, events, legal, move_ms, part.bank_ms)
            for number, (part, view, events, legal) in enumerate(questions, turn)
        ]
        self._turns += len(turns)
        message = self._message(turns)
        try:
            printed = channel.ask(message, self._pace, turns[0].bank_ms / 1000)
            choices = plain_choices(printed, turn, [len(each.legal) for each in turns])
            if choices and channel.was_quick():
                seconds = channel.settle() / len(turns)
                for part, _, _, _ in questions:
                    part.charge(seconds)
                return choices
            choices, sizes = [], [*map(len, message.splitlines(keepends=True)[-len(turns) :])]
            for part, _, _, legal in questions:
                if choices:
                    channel.start_clock(part.bank_ms / 1000)
                choices.append(self._read_reply(printed, turn, legal, later_input=sum(sizes[len(choices) + 1 :])))
                part.charge(channel.settle(more_to_come=turn < self._turns))
                printed, turn = b"", turn + 1
        except FAILURES as failure:
            raise self._fault(failure, turn) from None
        return choices

    def rest(self) -> bool:
        """Let it hear the end of its last game. Returns whether it can go on. Nothing that it does now is a fault."""
        try:
            self.channel.tell(self._message(), Pace(SECONDS_AFTER_A_TABLE))
        except FAILURES:
            return False
        return True

    def finish(self) -> None:
        """Give it a moment to exit by itself. Nothing that it does now is a fault."""
        with suppress(*FAILURES):
            self.channel.transport.inspect()
            self.channel.finish(self._message(), Pace(SECONDS_AFTER_A_TABLE))

    def close(self) -> None:
        self.channel.close()

    def _read_reply(self, printed: bytes, turn: int, legal: Sequence[Json], later_input: int = 0) -> int:
        channel = self.channel
        for line in channel.lines(printed, later_input):
            reply = parse_reply(line)
            try:
                if reply is not None and answers_turn(reply, turn, last_sent=self._turns):
                    return index_of(reply["action"], legal, self._game)
            except BotFault as fault:
                channel.settle()  # A late reply is a timeout, whatever it says.
                detail = f"On turn {turn} it replied {quote(line.strip())}, but {fault.detail}"
                raise BotFault(fault.kind, detail) from None
            channel.output.note(line)
        raise AssertionError("lines() ends only by raising")

    def _fault(self, cause: Cause, turn: int) -> BotFault:
        return diagnose(self.breakdown(cause, turn))

    def breakdown(self, cause: Cause, turn: int) -> Breakdown:
        channel, output = self.channel, self.channel.output
        unfinished = bytes(output.unfinished)  # Before anything that came too late joins it.
        channel.collect()
        return Breakdown(
            cause,
            turn,
            self._limits,
            channel.transport.surroundings,
            unread_input=bool(channel.transport.unsent),
            last_line=output.last_line,
            unfinished_line=unfinished,
            stderr=output.stderr_tail,
        )

    def _notify(self, kind: str, **fields: object) -> None:
        self._notices = self._message([{"type": kind, **fields}])

    def _message(self, lines: Sequence[object] = ()) -> bytes:
        """After the notices that have been waiting."""
        notices, self._notices = self._notices, b""
        try:
            return notices + _encode_lines(lines)
        except _NO_JSON as error:
            raise game_failure(self._game.name, error) from error


def hello(game: Game, limits: Limits) -> Json:
    return {"type": "hello", "protocol": PROTOCOL, "game": game.name, "rules": game.rules, "limits": asdict(limits)}


def _which_game(part: Part) -> dict[str, int]:
    return {} if part.number is msgspec.UNSET else {"game": part.number}


@dataclass(frozen=True)
class Promises:
    reusable: bool = False
    """How it plays a game does not depend on earlier games."""
    parallel: int = 0
    """How many games it can have under way. Above 0, its messages say which game they belong to."""
    ignored: tuple[str, ...] = ()
    """For each key with a value that means nothing, a sentence that says so."""


def _promises_in(reply: dict[str, Any]) -> Promises:
    """Read what a bot says about itself in its reply to hello.

    A wrong value is not a fault, because a bot is free to add its own keys to a reply.
    """
    reusable, parallel, ignored = reply.get("reusable", False), reply.get("parallel", 0), []
    if type(reusable) is not bool:
        ignored.append(f'Its reply to hello has "reusable" as {quote(str(reusable))}, which is ignored. Write true.')
        reusable = False
    if type(parallel) is not int or parallel < 0:
        ignored.append(
            f'Its reply to hello has "parallel" as {quote(str(parallel))}, which is ignored. '
            "Write a whole number of games, such as 32."
        )
        parallel = 0
    return Promises(reusable or parallel > 0, parallel, tuple(ignored))
