"""Play one table, which is a series of games between the same bots in different lineups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from arena.common import seeds
from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.faults import VoidedFault
from arena.referee.game import play_game
from arena.referee.in_flight import GameWithLogs, play_in_flight
from arena.referee.logs import follow_moves, with_remark
from arena.referee.luck import measure_luck
from arena.referee.process import TableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, Lineup, ProcessHistory, Redeal, TableResult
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
    void_faults_from_reuse: bool = False
    """If this is set, a game is dealt anew when a process that has played at an earlier table faults in it."""


@dataclass
class _Voids:
    """These are the games of a table that did not count. The keys are seats, and each seat can cause only one."""

    faults: dict[int, VoidedFault] = field(default_factory=dict)
    redeals: dict[int, Redeal] = field(default_factory=dict)


def play_table(
    game: Game,
    game_seeds: Mapping[int, GameSeeds],
    lineups: Mapping[int, Lineup],
    luck_weights: bytes | None,
    seats: Sequence[ProcessSeat],
    options: TableOptions,
) -> TableResult:
    """Play a game for each lineup. The keys of both mappings are game ids. The caller must close the seats.

    Raise FaultInDoubt if a fault may come only from playing several games at once.
    """
    reused = [seat.process for seat in seats]
    earlier_histories = [
        ProcessHistory(process.last_seat, process.games_started) if process else ProcessHistory() for process in reused
    ]
    at_once = _games_at_once(seats) if options.in_flight else 1
    voids = _Voids()
    if at_once > 1:
        finished = play_in_flight(game, seats, game_seeds, lineups, at_once)
    else:
        reused_seats = {
            number: history.games_before
            for number, history in enumerate(earlier_histories)
            if options.void_faults_from_reuse and history.games_before
        }
        finished = _play_one_at_a_time(game, seats, game_seeds, lineups, reused_seats, voids)

    for number, seat in enumerate(seats):
        is_reusable = options.all_reusable or seat.promises.reusable
        seat.finish(keep=number in options.seats_to_keep and is_reusable and number not in voids.faults)
        if seat.process:
            seat.process.last_seat = TableSeat(min(lineups), number)

    recorder = Recorder()
    games = []
    for (game_id, lineup), (played, logs, banks) in zip(lineups.items(), finished, strict=True):
        with blaming_game(game.name):
            recorder.add(played.events, played.choices)
        printed = [seats[bot].take_parts(log) for bot, log in zip(lineup, logs, strict=True)]
        for number, redeal in voids.redeals.items():
            if redeal.game == game_id:
                player = lineup.index(number)
                printed[player] = with_remark(_describe_void(voids.faults[number]), printed[player])
        games.append(GameResult(game_id, lineup, played.places, played.faults, printed, banks))
    secret = game_seeds[min(lineups)].secret
    games = add_luck(games, [played.events for played, _, _ in finished], game, luck_weights, secret)
    histories = [
        history._replace(parallel=seat.promises.parallel > 0, in_flight=at_once > 1, redeal=voids.redeals.get(number))
        for number, (history, seat) in enumerate(zip(earlier_histories, seats, strict=True))
    ]
    timings = [seat.timing for seat in seats]
    return TableResult(games, recorder.finish(), timings, [], histories, list(voids.faults.values()))


def _describe_void(fault: VoidedFault) -> str:
    return f"[In a game which does not count, it faulted ({fault.kind}) {fault.circumstances}. {fault.detail}]"


def _games_at_once(seats: Sequence[ProcessSeat]) -> int:
    """Start every process, and return how many games all of them can have under way."""
    for seat in seats:
        seat.start_early()
    return min(seat.promises.parallel if seat.process else 0 for seat in seats)


def _play_one_at_a_time(
    game: Game,
    seats: Sequence[ProcessSeat],
    game_seeds: Mapping[int, GameSeeds],
    lineups: Mapping[int, Lineup],
    reused_seats: Mapping[int, int],
    voids: _Voids,
) -> list[GameWithLogs]:
    """Play the games one after another.

    The first fault of each seat in `reused_seats` voids its game, and is added to `voids`. The values are the numbers
    of games that those seats' processes had played before. The game is then dealt anew, because a bot may have left
    notes of the old deal where its next process can read them.
    """
    games: list[GameWithLogs] = []
    for game_id, lineup in lineups.items():
        seated = [seats[bot] for bot in lineup]
        for redeals in count():
            logs = [seat.log_to(Log()) if games or redeals else seat.log for seat in seated]
            watch = partial(follow_moves, dict(enumerate(logs)))
            played = play_game(
                game, seated, seeds.after_redeals(game_seeds[game_id], redeals), watch, only_to_send=True
            )
            faults = {lineup[fault.player]: fault for fault in played.faults}
            excused = [number for number in faults if number in reused_seats and number not in voids.faults]
            if not excused:
                break
            for number in excused:
                voids.faults[number] = VoidedFault(
                    number, faults[number].kind, faults[number].detail, reused_seats[number]
                )
                voids.redeals[number] = Redeal(game_id, redeals + 1)
            for number, fault in faults.items():
                if fault.kind != "abandoned":
                    seats[number].forget_fault()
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
