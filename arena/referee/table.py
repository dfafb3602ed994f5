"""Plays one table: the same seats through a list of lineups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.batches import SeatedGame, play_in_flight
from arena.referee.faults import Doubt, FaultInDoubt
from arena.referee.game import play_game
from arena.referee.luck import measure_luck
from arena.referee.process import Place
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, Lineup, ProcessHistory, TableResult
from arena.sandbox.output import Log


@dataclass(frozen=True)
class Manner:
    """How a table treats its processes. The default is a life of one table, and one game at a time."""

    keep: Collection[int] = ()
    """The seats whose processes may go on to another table, if they are reusable."""
    all_reusable: bool = False
    in_flight: bool = False
    """Whether several games may be under way, if every bot says `parallel`."""
    doubts_reused: bool = False
    """Whether a fault in a process that the table was handed is in doubt."""


def play_table(
    game: Game,
    secret: int,
    lineups: Mapping[int, Lineup],
    luck_weights: bytes | None,
    seats: Sequence[ProcessSeat],
    manner: Manner,
) -> TableResult:
    """`lineups` is by game id. The seats are the caller's to close. Raises FaultInDoubt."""
    handed = [seat.process for seat in seats]
    pasts = [(process.last_place, process.games) if process else (None, 0) for process in handed]
    at_once = _games_at_once(seats) if manner.in_flight else 1
    if at_once > 1:
        played = play_in_flight(game, seats, secret, lineups, at_once)
    else:
        doubted = {seat: process.games for seat, process in enumerate(handed) if process and manner.doubts_reused}
        played = _play_singly(game, seats, secret, lineups, doubted)
    for number, seat in enumerate(seats):
        seat.finish(keep=number in manner.keep and (manner.all_reusable or seat.promises.reusable))
        if seat.process:
            seat.process.last_place = Place(min(lineups), number)
    recorder, games = Recorder(), []
    for (game_id, lineup), (own, logs, banks) in zip(lineups.items(), played, strict=True):
        with blaming_game(game.name):
            recorder.add(own.events, own.choices)
        texts = [seats[bot].text_of(log) for bot, log in zip(lineup, logs, strict=True)]
        games.append(GameResult(game_id, lineup, own.places, own.faults, texts, banks))
    games = with_luck(games, [own.events for own, _, _ in played], game, luck_weights, secret)
    histories = [
        ProcessHistory(came_from, games_before, parallel=seat.promises.parallel > 0, in_flight=at_once > 1)
        for (came_from, games_before), seat in zip(pasts, seats, strict=True)
    ]
    return TableResult(games, recorder.finish(), [seat.timing for seat in seats], [], histories)


def _games_at_once(seats: Sequence[ProcessSeat]) -> int:
    for seat in seats:
        seat.get_ready()
    return min(seat.promises.parallel if seat.process else 0 for seat in seats)


def _play_singly(
    game: Game, seats: Sequence[ProcessSeat], secret: int, lineups: Mapping[int, Lineup], doubted: Mapping[int, int]
) -> list[SeatedGame]:
    """`doubted` has, by seat, how many games its process had played before."""
    games: list[SeatedGame] = []
    for game_id, lineup in lineups.items():
        seated = [seats[bot] for bot in lineup]
        logs = [seat.log_to(Log()) if games else seat.log for seat in seated]
        played = play_game(game, seated, secret, game_id, only_to_send=True)
        for fault in played.faults:
            if (bot := lineup[fault.player]) in doubted:
                raise FaultInDoubt(Doubt(bot, game_id, fault.kind, fault.detail, games_before=doubted[bot]))
        games.append(SeatedGame(played, logs, [seat.part.bank_history for seat in seated]))
    return games


def with_luck(
    games: list[GameResult], events: Sequence[Sequence[Json]], game: Game, weights: bytes | None, secret: int
) -> list[GameResult]:
    """A table's games. Without weights, not even empty ones, luck is not measured."""
    if weights is None:
        return games
    finished = [(own, result.faults) for own, result in zip(events, games, strict=True)]
    luck = measure_luck(game, weights, finished, len(games[0].lineup), secret, games[0].id)
    return [replace(result, luck=own) for result, own in zip(games, luck, strict=True)]
