"""What a run would do, without building or playing anything."""

import os
from dataclasses import dataclass
from random import Random

from arena.building.pruning import using_cache
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.league.loader import LeagueSource
from arena.runner.entrants import Entrants
from arena.runner.league_run import prepare
from arena.runner.resumption import Plan, plan_league, resume

_SAMPLE_GAMES = 20


@dataclass(frozen=True)
class Preview:
    entrants: Entrants
    plan: Plan
    decisions: dict[int, float]
    """By table size: how many turns a game asks for, under random play."""

    def longest_seconds(self, workers: int, seats: int | None = None) -> float:
        """How long it takes if every bot uses all its time, at every move and every start, and all its bank."""
        limits = self.entrants.league.setup.limits
        tables = []
        for table in self.plan.to_play:
            size = len(table.bots)
            if seats in (None, size):
                game_ms = self.decisions[size] * limits.move_ms + size * limits.bank_ms
                tables.append((table.games * game_ms + size * limits.startup_ms) / 1000)
        return max(sum(tables) / workers, max(tables, default=0.0))


@using_cache()
def preview(league: LeagueSource, out: str | os.PathLike[str] | None, fresh: bool, update: bool) -> Preview:
    entrants, folder = prepare(league, out, fresh, update)
    resumed = resume(folder, entrants, fresh, update)
    entrants = resumed.entrants
    excluded = {bot.version for bot in entrants.bots if bot.problem or resumed.verdicts.get(bot.version)}
    plan = plan_league(entrants, resumed.past, excluded)
    game = entrants.league.setup.game.load()
    with blaming_game(game.name):
        return Preview(entrants, plan, {seats: _decisions_a_game(game, seats) for seats in plan.sizes})


def _decisions_a_game(game: Game, seats: int) -> float:
    rng, asked = Random(0), 0
    for _ in range(_SAMPLE_GAMES):
        state = game.start(seats, rng.randbytes(32))
        while state.player is not None:
            legal = state.legal()
            asked += len(legal) > 1
            state.apply(rng.choice(legal))
    return asked / _SAMPLE_GAMES
