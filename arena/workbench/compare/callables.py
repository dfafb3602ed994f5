"""Compare bots that are Python callables, in this process.

Nothing is stored, because a callable cannot forfeit and cannot be loaded again later.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.common.progress import ProgressListener
from arena.common.seeds import table_seeds
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.league.setup import Setup
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat, callable_name, copy_repeated_instances
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, TableResult
from arena.referee.table import add_luck
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import prepare_luck
from arena.tournament.matchmakers.duel import Duel, DuelOptions
from arena.tournament.workers.pool import InlinePool
from arena.workbench.compare.result import Comparison, ComparisonInterrupted, summarise_duel


def compare_callables(
    bots: Sequence[Any],
    setup: Setup,
    duel_options: DuelOptions,
    secret: int,
    listener: ProgressListener,
    deadline: RunDeadline,
) -> Comparison:
    """Play a comparison. `bots` holds the new bot, the old one, and then the field, if there is one."""
    game = setup.game.load()
    names = {str(number): callable_name(bot) for number, bot in enumerate(bots)}
    max_seats_per_bot = (max(duel_options.sizes) + 1) // 2
    players = copy_repeated_instances([*bots] * max_seats_per_bot)
    players_by_version = {version: players[number :: len(bots)] for number, version in enumerate(names)}
    luck = prepare_luck(setup, duel_options.sizes, (), listener)

    def make_job(table: Table) -> _PlayInProcess:
        unseated = {version: iter(its_players) for version, its_players in players_by_version.items()}
        seats = [CallableSeat(next(unseated[version]), game, setup.limits) for version in table.bots]
        return _PlayInProcess(table, seats, game, secret, luck.weights(len(seats)))

    duel = Duel(list(names), duel_options.for_game(setup.game), luck.left_in)
    try:
        play_tables(duel, InlinePool(), make_job, lambda played: None, listener, deadline)
    except KeyboardInterrupt:
        raise ComparisonInterrupted(summarise_duel(duel, names, secret, interrupted=True)) from None
    return summarise_duel(duel, names, secret)


@dataclass(frozen=True)
class _PlayInProcess:
    """This job plays one table of callables in the current process."""

    table: Table
    seats: Sequence[CallableSeat]
    game: Game
    secret: int
    luck_weights: bytes | None
    bots: Sequence[BotSpec] = ()

    def run(self) -> TableResult:
        games, events = [], []
        recorder = Recorder()
        game_seeds = table_seeds(self.secret, self.table.game_ids, len(self.seats))
        for game_id, lineup in zip(self.table.game_ids, self.table.lineups(), strict=True):
            played = play_game(self.game, [self.seats[seat] for seat in lineup], game_seeds[game_id])
            games.append(GameResult(game_id, lineup, played.places, faults=[], logs=[], banks=[]))
            events.append(played.events)
            with blaming_game(self.game.name):
                recorder.add(played.events, played.choices)
        games = add_luck(games, events, self.game, self.luck_weights, self.secret)
        return TableResult(games, recorder.finish(), timings=[], protections=[])
