"""A comparison in this process. Nothing is stored, because a callable cannot forfeit or be found again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.common.progress import Listener
from arena.games.interface import Game
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.league.setup import Setup
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat, name_of, one_for_each_seat
from arena.referee.results import GameResult, TableResult
from arena.referee.table import with_luck
from arena.tournament.deadline import Deadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import prepare_luck
from arena.tournament.matchmakers.duel import Duel, Terms
from arena.tournament.workers.pool import InlinePool
from arena.workbench.compare.result import Comparison, ComparisonInterrupted, summarise

_NEW, _OLD = "new", "old"


@dataclass(frozen=True)
class _PlayHere:
    table: Table
    seats: Sequence[CallableSeat]
    game: Game
    secret: int
    luck_weights: bytes | None
    bots: Sequence[BotSpec] = ()

    def run(self) -> TableResult:
        games, events = [], []
        for game_id, lineup in zip(self.table.game_ids, self.table.lineups(), strict=True):
            played = play_game(self.game, [self.seats[seat] for seat in lineup], self.secret, game_id)
            games.append(GameResult(game_id, lineup, played.places, faults=[], logs=[], banks=[]))
            events.append(played.events)
        games = with_luck(games, events, self.game, self.luck_weights, self.secret)
        return TableResult(games, recording=b"", timings=[], protections=[])


def compare_callables(new: Any, old: Any, setup: Setup, terms: Terms, secret: int, listener: Listener) -> Comparison:
    game, most_seats = setup.game.load(), (max(terms.sizes) + 1) // 2
    players = one_for_each_seat([new, old] * most_seats)
    by_side = {_NEW: players[::2], _OLD: players[1::2]}
    luck = prepare_luck(setup, terms.sizes, (), listener)

    def job_for(table: Table) -> _PlayHere:
        unseated = {side: iter(own) for side, own in by_side.items()}
        seats = [CallableSeat(next(unseated[side]), game, setup.limits) for side in table.bots]
        return _PlayHere(table, seats, game, secret, luck.weights(len(seats)))

    duel = Duel(_NEW, _OLD, terms, luck.left_in)
    try:
        play_tables(duel, InlinePool(), job_for, lambda played: None, listener, Deadline())
    except KeyboardInterrupt:
        raise ComparisonInterrupted(summarise(duel, name_of(new), name_of(old), secret)) from None
    return summarise(duel, name_of(new), name_of(old), secret)
