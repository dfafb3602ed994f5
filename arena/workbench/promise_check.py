"""Test whether a bot keeps the promises `reusable` and `parallel` from its reply to hello.

The test sends the bot its earlier games again, in a process that has already played other games. A bot that keeps its
promises makes the same choices as before.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from arena.common.types import Json
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat

_MAX_REPEAT_SECONDS = 2.0
_MAX_PARALLEL_GAMES = 4


class AnsweredTurn(NamedTuple):
    view: Json
    events: list[Json]
    legal: Sequence[Json]
    choice: int


@dataclass
class GameRecord:
    """A game record holds everything that a bot was told in one game, and the choices that it made."""

    you: int
    players: int
    seed: int
    turns: list[AnsweredTurn] = field(default_factory=list)
    ending: tuple[list[int], list[Json]] = ([], [])
    """The ending holds the arguments of `game_end`: the places and the last events."""


def find_broken_promises(reused_seat: ProcessSeat, new_seat: ProcessSeat, games: Sequence[GameRecord]) -> list[str]:
    """Repeat the games, and return a list with one warning if the bot plays differently. Otherwise return [].

    `reused_seat` has a process that has already played, and `new_seat` has not played yet. `games` must start with the
    games that a new process played. If the bot did not promise `reusable`, the league is assumed to have promised it.
    """
    promises = reused_seat.promises
    claim = "It says `reusable`" if promises.reusable else "The league says `reuse: true`"
    fix = "take `reusable` and `parallel` out of its reply to hello" if promises.reusable else "take that key out"
    if deviation := _repeat_games(reused_seat, games):
        if not deviation.is_fault and _repeat_game(new_seat, games[0]):
            return [
                f"{claim}, but it plays a game differently the second time, even in a new process: "
                f"{deviation.description}. So nothing shows whether earlier games change its play. Take its random "
                "numbers from the game's seed, and count its steps instead of reading the clock."
            ]
        return [
            f"{claim}, but it plays a game differently the second time, after other games: {deviation.description}. "
            "Its results would depend on the tables that it played before. Reset all that it remembers at game_start, "
            f"or {fix}."
        ]
    if promises.parallel > 1:
        parallel_games = games[: min(promises.parallel, _MAX_PARALLEL_GAMES)]
        if deviation := _repeat_games_in_parallel(reused_seat, parallel_games):
            return [
                f"It says `parallel`, but it plays a game differently with others under way: {deviation.description}. "
                "`compare` would give a wrong score. Keep a separate state for each game, or say only `reusable`."
            ]
    return []


class _Deviation(NamedTuple):
    """A deviation is a different choice, or a fault, in a game that the bot has played before."""

    description: str
    is_fault: bool = False


def _repeat_games(seat: ProcessSeat, games: Sequence[GameRecord]) -> _Deviation | None:
    """Repeat games one by one until the time is up, and return the first deviation.

    At least two games are repeated, so that the process meets another table size.
    """
    deadline = time.monotonic() + _MAX_REPEAT_SECONDS
    for number, game in enumerate(games):
        if number >= 2 and time.monotonic() >= deadline:
            break
        if deviation := _repeat_game(seat, game):
            return deviation
    return None


def _repeat_game(seat: ProcessSeat, game: GameRecord) -> _Deviation | None:
    try:
        seat.game_start(game.you, game.players, game.seed)
        for number, (view, events, legal, choice) in enumerate(game.turns, 1):
            if seat.turn(view, events, legal) != choice:
                return _choice_deviation(game, number)
        seat.game_end(*game.ending)
    except BotFault as fault:
        return _fault_deviation(fault)
    return None


def _repeat_games_in_parallel(seat: ProcessSeat, games: Sequence[GameRecord]) -> _Deviation | None:
    """Repeat all the games at once in one process, and return the first deviation."""
    process = seat.process
    assert process is not None
    parts = [process.start_game(game.you, game.players, game.seed, seat.timing) for game in games]
    try:
        for number, turns in enumerate(zip_longest(*(game.turns for game in games)), 1):
            active = [(game, part, turn) for game, part, turn in zip(games, parts, turns, strict=True) if turn]
            choices = process.ask_batch([(part, turn.view, turn.events, turn.legal) for _, part, turn in active])
            for (game, part, turn), choice in zip(active, choices, strict=True):
                if choice != turn.choice:
                    return _choice_deviation(game, number)
                if number == len(game.turns):
                    process.end_game(part, *game.ending)
    except BotFault as fault:
        return _fault_deviation(fault)
    return None


def _choice_deviation(game: GameRecord, turn: int) -> _Deviation:
    return _Deviation(f"it chose differently at its turn {turn} of a game of {game.players} players")


def _fault_deviation(fault: BotFault) -> _Deviation:
    """Describe a fault by the first line of its detail and the last line of the bot's stderr."""
    cause, *stderr = fault.detail.splitlines()
    summary = " ".join([cause, *stderr[-1:]]).rstrip(".")
    return _Deviation(f"it faulted ({fault.kind}: {summary})", is_fault=True)
