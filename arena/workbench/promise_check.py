"""Tests what a bot has promised: it is asked its games again, in a process that has played others."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from arena.common.types import Json
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat

_SECONDS_FOR_EACH_TEST = 2.0
_MOST_IN_FLIGHT = 4


class AnsweredTurn(NamedTuple):
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    choice: int


@dataclass
class HeardGame:
    """All that a bot was told in one game, and what it chose."""

    you: int
    players: int
    seed: int
    turns: list[AnsweredTurn] = field(default_factory=list)
    ending: tuple[list[int], list[Json]] = ([], [])


def broken_promises(used: ProcessSeat, new: ProcessSeat, games: Sequence[HeardGame]) -> list[str]:
    """`games` starts with those that a new process played. If the bot has not said `reusable`, the league has."""
    promises = used.promises
    says = "It says `reusable`" if promises.reusable else "The league says `reuse: true`"
    undo = "take `reusable` and `parallel` out of its reply to hello" if promises.reusable else "take that key out"
    if lapse := _first_lapse(used, games):
        if not lapse.is_fault and _lapse_in(new, games[0]):
            return [
                f"{says}, but it plays a game differently the second time, even in a new process: {lapse.what}. So "
                "nothing shows whether earlier games change its play. Take its random numbers from the game's seed, "
                "and count its steps instead of reading the clock."
            ]
        return [
            f"{says}, but it plays a game differently the second time, after other games: {lapse.what}. Its results "
            f"would depend on the tables that it played before. Reset all that it remembers at game_start, or {undo}."
        ]
    if promises.parallel > 1 and (lapse := _lapse_in_flight(used, games[: min(promises.parallel, _MOST_IN_FLIGHT)])):
        return [
            f"It says `parallel`, but it plays a game differently with others under way: {lapse.what}. `compare` "
            "would measure a confused bot. Keep what it remembers apart for each game, or say only `reusable`."
        ]
    return []


class _Lapse(NamedTuple):
    what: str
    is_fault: bool = False


def _first_lapse(seat: ProcessSeat, games: Sequence[HeardGame]) -> _Lapse | None:
    return next(filter(None, (_lapse_in(seat, game) for game in _while_there_is_time(games))), None)


def _while_there_is_time(games: Sequence[HeardGame]) -> Iterator[HeardGame]:
    """At least two, so that it meets another table size."""
    deadline = time.monotonic() + _SECONDS_FOR_EACH_TEST
    for number, game in enumerate(games):
        if number < 2 or time.monotonic() < deadline:
            yield game


def _lapse_in(seat: ProcessSeat, game: HeardGame) -> _Lapse | None:
    try:
        seat.game_start(game.you, game.players, game.seed)
        for number, (view, events, legal, choice) in enumerate(game.turns, 1):
            if seat.turn(view, events, legal) != choice:
                return _other_choice(game, number)
        seat.game_end(*game.ending)
    except BotFault as fault:
        return _fault(fault)
    return None


def _lapse_in_flight(seat: ProcessSeat, games: Sequence[HeardGame]) -> _Lapse | None:
    process = seat.process
    assert process is not None
    parts = [process.start_game(game.you, game.players, game.seed, seat.timing) for game in games]
    try:
        for number, turns in enumerate(zip_longest(*(game.turns for game in games)), 1):
            asked = [(game, part, turn) for game, part, turn in zip(games, parts, turns, strict=True) if turn]
            choices = process.ask_together([(part, turn.view, turn.events, turn.legal) for _, part, turn in asked])
            for (game, part, turn), choice in zip(asked, choices, strict=True):
                if choice != turn.choice:
                    return _other_choice(game, number)
                if number == len(game.turns):
                    process.end_game(part, *game.ending)
    except BotFault as fault:
        return _fault(fault)
    return None


def _other_choice(game: HeardGame, turn: int) -> _Lapse:
    return _Lapse(f"it chose otherwise at its turn {turn} of a game of {game.players} players")


def _fault(fault: BotFault) -> _Lapse:
    cause, *stderr = fault.detail.splitlines()
    return _Lapse(f"it faulted ({fault.kind}: {' '.join([cause, *stderr[-1:]]).rstrip('.')})", is_fault=True)
