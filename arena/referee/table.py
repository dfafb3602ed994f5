"""Plays one table: the same seats through a list of lineups."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.limits import Limits
from arena.referee.faults import Fault
from arena.referee.game import Json, play_game
from arena.referee.luck import measure_luck
from arena.referee.process_seat import BankHistory, ProcessSeat, Timing
from arena.referee.recording import Recorder, Recording
from arena.sandbox.command import Command

Lineup = tuple[int, ...]
"""For each player, which of the table's bots plays it."""


@dataclass(frozen=True)
class GameResult:
    id: int
    lineup: Lineup
    places: list[int]
    faults: list[Fault]
    logs: list[str]
    banks: list[BankHistory]
    luck: list[float] | None = None
    """All three by player."""


@dataclass(frozen=True)
class TableResult:
    games: list[GameResult]
    recording: bytes
    """Empty if the games were played in-process."""
    timings: list[Timing]
    """By the table's bots."""
    protections: list[str]

    def first(self, games: int) -> "TableResult":
        """Without its later games. The timings stay those of the whole table."""
        recording = self.recording and Recording(self.recording).first(games)
        return replace(self, games=self.games[:games], recording=recording)


def play_table(
    game: Game,
    commands: Sequence[Command],
    limits: Limits,
    secret: int,
    first_game: int,
    lineups: Sequence[Lineup],
    luck_weights: bytes | None = None,
) -> TableResult:
    seats = [ProcessSeat.running(command, game, limits) for command in commands]
    recorder = Recorder()
    games, events = [], []
    with ExitStack() as processes:
        for seat in seats:
            processes.callback(seat.close)
        for game_id, lineup in enumerate(lineups, first_game):
            seated = [seats[bot] for bot in lineup]
            played = play_game(game, seated, secret, game_id)
            with blaming_game(game.name):
                recorder.add(played.events, played.choices)
            if game_id == first_game + len(lineups) - 1:
                for seat in seats:
                    seat.finish()
            logs, banks = [seat.take_log() for seat in seated], [seat.take_bank_history() for seat in seated]
            games.append(GameResult(game_id, lineup, played.places, played.faults, logs, banks))
            events.append(played.events)
    games = with_luck(games, events, game, luck_weights, secret)
    isolation = commands[0].isolation
    protections = isolation.protections() if isolation else []
    return TableResult(games, recorder.finish(), [seat.timing for seat in seats], protections)


def with_luck(
    games: list[GameResult], events: Sequence[Sequence[Json]], game: Game, weights: bytes | None, secret: int
) -> list[GameResult]:
    """A table's games. Without weights, not even empty ones, luck is not measured."""
    if weights is None:
        return games
    finished = [(own, result.faults) for own, result in zip(events, games, strict=True)]
    luck = measure_luck(game, weights, finished, len(games[0].lineup), secret, games[0].id)
    return [replace(result, luck=own) for result, own in zip(games, luck, strict=True)]
