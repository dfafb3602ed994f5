"""Play one table, which is a series of games between the same bots in different lineups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.faults import DoubtfulFault, FaultInDoubt
from arena.referee.game import play_game
from arena.referee.in_flight import GameWithLogs, play_in_flight
from arena.referee.luck import measure_luck
from arena.referee.process import TableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, Lineup, ProcessHistory, TableResult
from arena.sandbox.output import Log


@dataclass(frozen=True)
class TableOptions:
    """These options say how a table treats its processes.

    By default, a process lives for one table and plays one game at a time.
    """

    seats_to_keep: Collection[int] = ()
    """The processes of these seats may go on to another table, if they are reusable."""
    all_reusable: bool = False
    """If this is set, every process counts as reusable, even if its bot did not promise that."""
    in_flight: bool = False
    """If this is set, and every bot says `parallel`, several games are played at once."""
    doubt_reused_processes: bool = False
    """If this is set, a fault in a process that came from an earlier table raises FaultInDoubt."""


def play_table(
    game: Game,
    secret: int,
    lineups: Mapping[int, Lineup],
    luck_weights: bytes | None,
    seats: Sequence[ProcessSeat],
    options: TableOptions,
) -> TableResult:
    """Play a game for each lineup. The keys of `lineups` are game ids. The caller must close the seats.

    Raise FaultInDoubt if a fault may come only from reusing a process, or from playing several games at once.
    """
    reused = [seat.process for seat in seats]
    earlier_histories = [
        ProcessHistory(process.last_seat, process.games_started) if process else ProcessHistory() for process in reused
    ]
    at_once = _games_at_once(seats) if options.in_flight else 1
    if at_once > 1:
        finished = play_in_flight(game, seats, secret, lineups, at_once)
    else:
        doubted = {}
        if options.doubt_reused_processes:
            doubted = {number: process.games_started for number, process in enumerate(reused) if process}
        finished = _play_one_at_a_time(game, seats, secret, lineups, doubted)

    for number, seat in enumerate(seats):
        is_reusable = options.all_reusable or seat.promises.reusable
        seat.finish(keep=number in options.seats_to_keep and is_reusable)
        if seat.process:
            seat.process.last_seat = TableSeat(min(lineups), number)

    recorder = Recorder()
    games = []
    for (game_id, lineup), (played, logs, banks) in zip(lineups.items(), finished, strict=True):
        with blaming_game(game.name):
            recorder.add(played.events, played.choices)
        texts = [seats[bot].take_text(log) for bot, log in zip(lineup, logs, strict=True)]
        games.append(GameResult(game_id, lineup, played.places, played.faults, texts, banks))
    games = add_luck(games, [played.events for played, _, _ in finished], game, luck_weights, secret)
    histories = [
        history._replace(parallel=seat.promises.parallel > 0, in_flight=at_once > 1)
        for history, seat in zip(earlier_histories, seats, strict=True)
    ]
    return TableResult(games, recorder.finish(), [seat.timing for seat in seats], [], histories)


def _games_at_once(seats: Sequence[ProcessSeat]) -> int:
    """Start every process, and return how many games all of them can have under way."""
    for seat in seats:
        seat.start_early()
    return min(seat.promises.parallel if seat.process else 0 for seat in seats)


def _play_one_at_a_time(
    game: Game, seats: Sequence[ProcessSeat], secret: int, lineups: Mapping[int, Lineup], doubted: Mapping[int, int]
) -> list[GameWithLogs]:
    """Play the games one after another.

    A fault at a seat in `doubted` raises FaultInDoubt. Its values are the numbers of games that those seats' processes
    had played before.
    """
    games: list[GameWithLogs] = []
    for game_id, lineup in lineups.items():
        seated = [seats[bot] for bot in lineup]
        logs = [seat.log_to(Log()) if games else seat.log for seat in seated]
        played = play_game(game, seated, secret, game_id, only_to_send=True)
        for fault in played.faults:
            bot = lineup[fault.player]
            if bot in doubted:
                raise FaultInDoubt(DoubtfulFault(bot, game_id, fault.kind, fault.detail, games_before=doubted[bot]))
        games.append(GameWithLogs(played, logs, [seat.timer.bank_history for seat in seated]))
    return games


def add_luck(
    games: list[GameResult], events: Sequence[Sequence[Json]], game: Game, weights: bytes | None, secret: int
) -> list[GameResult]:
    """Return a table's games with their luck. If `weights` is None, no luck is measured; empty weights are valid."""
    if weights is None:
        return games
    finished = [(game_events, result.faults) for game_events, result in zip(events, games, strict=True)]
    luck = measure_luck(game, weights, finished, len(games[0].lineup), secret, games[0].id)
    return [replace(result, luck=game_luck) for result, game_luck in zip(games, luck, strict=True)]
