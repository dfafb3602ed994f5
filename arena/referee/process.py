"""Talk to one bot process over protocol version 1, from the hello message until the process ends."""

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
from arena.referee.channel import Channel, ProcessExited
from arena.referee.diagnosis import ExchangeFailure, FailureCause, diagnose
from arena.referee.faults import BotFault
from arena.referee.output import OutputLimitExceeded
from arena.referee.replies import action_index, answers_turn, parse_plain_choice, parse_plain_choices, parse_reply
from arena.referee.timing import GameTimer, Timing
from arena.sandbox.clock import Clock, TimeLimit, TimeUp
from arena.sandbox.output import Log
from arena.sandbox.transport import OverAllowanceError, Transport

PendingTurn = tuple[GameTimer, Json, list[Json], Sequence[Json]]
"""A pending turn has the timer of its game, the view, the events and the legal actions."""

PROTOCOL_VERSION = 1
_SECONDS_AFTER_TABLE = 0.3
"""After its table's last game, a bot gets this long to read its last messages."""

EXCHANGE_ERRORS = (TimeUp, ProcessExited, OutputLimitExceeded, OverAllowanceError)
_ENCODING_ERRORS = (TypeError, ValueError, OverflowError, RecursionError)
"""Encoding a message raises these. Only the game's part of a message can cause them."""


class _Turn(msgspec.Struct, tag="turn", gc=False):
    id: int
    game: int | msgspec.UnsetType
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    time_ms: int
    bank_ms: int


_encode_lines = msgspec.json.Encoder().encode_lines


class TableSeat(NamedTuple):
    """This names one seat at one table."""

    table: int
    """A table is known by the id of its first game."""
    seat: int
    """The seat is an index into the table's bots."""


class BotProcess:
    """This is the referee's side of the conversation with one bot process.

    Every method that asks the bot something can raise BotFault. After that, the process can only be closed.
    """

    def __init__(self, transport: Transport, clock: Clock, game: Game, limits: Limits, log: Log) -> None:
        # A bot without a time limit runs under a debugger, and a pause at every turn would disturb the debugger.
        self.channel = Channel(transport, clock, log, pausing=limits.move_ms != NO_TIME_LIMIT_MS)
        self.promises = Promises()
        self.games_started = 0
        """The process has started this many games."""
        self.last_seat: TableSeat | None = None
        self.prints_in_flight = False
        """This is True once the bot has written to its log while it answered a batch of turns."""
        self._game = game
        self._limits = limits
        self._move_time_limit = TimeLimit(limits.move_ms / 1000)
        self._turns_sent = 0
        self._notices = b""
        """Messages that need no answer wait here for the next turn, because the bot is paused until then anyway."""

    def greet(self) -> float:
        """Send the hello message, wait until the bot is ready, and return the seconds that it took."""
        channel = self.channel
        self._notices = self._encode_message([hello_message(self._game, self._limits)])
        try:
            printed = channel.ask(self._encode_message(), TimeLimit(self._limits.startup_ms / 1000))
            for line in channel.lines(printed):
                reply = parse_reply(line) or {}
                if reply.get("ready") is True:
                    break
                channel.output.log_non_reply(line)
            self.promises = _read_promises(reply)
            return channel.end_exchange()
        except EXCHANGE_ERRORS as cause:
            raise self._diagnose(cause, turn=0) from None

    def start_game(self, you: int, players: int, seed: int, timing: Timing) -> GameTimer:
        self.games_started += 1
        timer = GameTimer(self._limits, timing, self.games_started if self.promises.parallel else msgspec.UNSET)
        self._queue_notice("game_start", **_game_field(timer), you=you, players=players, seed=seed)
        return timer

    def end_game(self, timer: GameTimer, places: list[int], events: list[Json]) -> None:
        self._queue_notice("game_end", **_game_field(timer), places=places, events=events)

    def ask(self, timer: GameTimer, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Send one turn, and return the index in `legal` that the bot chooses."""
        self._turns_sent = turn = self._turns_sent + 1
        message = self._encode_message(
            [_Turn(turn, timer.game_number, view, events, legal, self._limits.move_ms, timer.bank_ms)]
        )
        channel = self.channel
        try:
            printed = channel.ask(message, self._move_time_limit, timer.bank_ms / 1000)
            choice = parse_plain_choice(printed, turn)
            if not 0 <= choice < len(legal):
                choice = self._read_reply(printed, turn, legal)
            timer.charge(channel.end_exchange())
        except EXCHANGE_ERRORS as cause:
            raise self._diagnose(cause, turn) from None
        if channel.output.last_line:  # After other lines on stdout, the reply can be read before this turn's stderr.
            channel.read_pending()
        return choice

    def ask_batch(self, pending_turns: Sequence[PendingTurn]) -> list[int]:
        """Send turns of different games in one message, and return the index that the bot chooses for each.

        The clock of each turn starts at the reply to the turn before it.
        """
        channel = self.channel
        move_ms = self._limits.move_ms
        turn = self._turns_sent + 1
        turns = [
            _Turn(turn_id, timer.game_number, view, events, legal, move_ms, timer.bank_ms)
            for turn_id, (timer, view, events, legal) in enumerate(pending_turns, turn)
        ]
        self._turns_sent += len(turns)
        message = self._encode_message(turns)
        try:
            printed = channel.ask(message, self._move_time_limit, turns[0].bank_ms / 1000)
            choices = parse_plain_choices(printed, turn, [len(sent_turn.legal) for sent_turn in turns])
            if choices and channel.was_quick():
                seconds = channel.end_exchange() / len(turns)
                for timer, _, _, _ in pending_turns:
                    timer.charge(seconds)
                return choices
            choices = []
            turn_lines = message.splitlines(keepends=True)[-len(turns) :]
            sizes = list(map(len, turn_lines))
            for timer, _, _, legal in pending_turns:
                if choices:
                    channel.start_clock(timer.bank_ms / 1000)
                later_input = sum(sizes[len(choices) + 1 :])
                choices.append(self._read_reply(printed, turn, legal, later_input))
                timer.charge(channel.end_exchange(more_to_come=turn < self._turns_sent))
                printed = b""
                turn += 1
        except EXCHANGE_ERRORS as cause:
            raise self._diagnose(cause, turn) from None
        return choices

    def pause_after_table(self) -> bool:
        """Send the end of the last game and pause the bot. Return whether it can play another table.

        Nothing that the bot does at this point is a fault.
        """
        try:
            self.channel.notify(self._encode_message(), TimeLimit(_SECONDS_AFTER_TABLE))
        except EXCHANGE_ERRORS:
            return False
        return True

    def finish(self) -> None:
        """Send the last messages, and give the bot a moment to exit. Nothing that it does at this point is a fault."""
        with suppress(*EXCHANGE_ERRORS):
            self.channel.transport.inspect()
            self.channel.finish(self._encode_message(), TimeLimit(_SECONDS_AFTER_TABLE))

    def close(self) -> None:
        self.channel.close()

    def _read_reply(self, printed: bytes, turn: int, legal: Sequence[Json], later_input: int = 0) -> int:
        channel = self.channel
        for line in channel.lines(printed, later_input):
            reply = parse_reply(line)
            try:
                if reply is not None and answers_turn(reply, turn, last_sent=self._turns_sent):
                    return action_index(reply["action"], legal, self._game)
            except BotFault as fault:
                channel.end_exchange()  # A late reply is a timeout, whatever it says.
                detail = f"On turn {turn} it replied {quote(line.strip())}, but {fault.detail}"
                raise BotFault(fault.kind, detail) from None
            channel.output.log_non_reply(line)
        raise AssertionError("lines() ends only by raising")

    def _diagnose(self, cause: FailureCause, turn: int) -> BotFault:
        return diagnose(self.collect_failure(cause, turn))

    def collect_failure(self, cause: FailureCause, turn: int) -> ExchangeFailure:
        """Collect what is needed to explain a failed exchange to the bot's author."""
        channel = self.channel
        output = channel.output
        unfinished = bytes(output.unfinished)  # Copy it first, so that output that came too late is not added to it.
        channel.read_pending()
        return ExchangeFailure(
            cause,
            turn,
            self._limits,
            channel.transport.environment,
            unread_input=bool(channel.transport.unsent),
            last_line=output.last_line,
            unfinished_line=unfinished,
            stderr=output.stderr_tail,
        )

    def _queue_notice(self, kind: str, **fields: object) -> None:
        self._notices = self._encode_message([{"type": kind, **fields}])

    def _encode_message(self, lines: Sequence[object] = ()) -> bytes:
        """Encode the lines as one message, which starts with the notices that have been waiting."""
        notices = self._notices
        self._notices = b""
        try:
            return notices + _encode_lines(lines)
        except _ENCODING_ERRORS as error:
            raise game_failure(self._game.name, error) from error


def hello_message(game: Game, limits: Limits) -> Json:
    return {
        "type": "hello",
        "protocol": PROTOCOL_VERSION,
        "game": game.name,
        "rules": game.rules,
        "limits": asdict(limits),
    }


def _game_field(timer: GameTimer) -> dict[str, int]:
    """Return the "game" field of a message, which only a bot that said `parallel` is sent."""
    return {} if timer.game_number is msgspec.UNSET else {"game": timer.game_number}


@dataclass(frozen=True)
class Promises:
    """A bot's promises are what it says about itself in its reply to hello."""

    reusable: bool = False
    """A reusable bot plays each game in a way that does not depend on earlier games."""
    parallel: int = 0
    """The bot can have this many games under way. Above 0, each message to it says which game it belongs to."""
    ignored: tuple[str, ...] = ()
    """This has a warning for each key that was ignored because its value was not valid."""


def _read_promises(reply: dict[str, Any]) -> Promises:
    """Read what a bot says about itself in its reply to hello.

    A wrong value is not a fault, because a bot is free to add its own keys to a reply.
    """
    reusable = reply.get("reusable", False)
    parallel = reply.get("parallel", 0)
    ignored = []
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
