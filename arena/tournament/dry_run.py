"""Work out what a run would do, without building or playing anything."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.league.loader import LeagueSource
from arena.league.model import LADDER
from arena.results.ratings.settlement import count_shared_games
from arena.results.store.database import PLAYED
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.api import load_entrants
from arena.tournament.entrants import Entrants
from arena.tournament.matchmakers.ladder_rounds import even_tables
from arena.tournament.resume import Plan, plan_league, resume
from arena.tournament.stored_versions import restore_bot

_SAMPLE_GAMES = 20


@dataclass(frozen=True)
class Preview:
    """A preview holds the bots and the tables that a run would play."""

    entrants: Entrants
    plan: Plan
    decisions: dict[int, float]
    """For each table size, this is the average number of decisions that bots are asked for in a random game."""

    def longest_seconds(self, workers: int, seats: int | None = None) -> float:
        """Return how long the run takes if every bot uses all its time, at every start and move, and all its bank.

        With `seats`, count only the tables of that size.
        """
        limits = self.entrants.league.setup.limits
        table_seconds = []
        for table in self.plan.to_play:
            size = len(table.bots)
            if seats in (None, size):
                game_ms = self.decisions[size] * limits.move_ms + size * limits.bank_ms
                table_seconds.append((table.games * game_ms + size * limits.startup_ms) / 1000)
        return max(sum(table_seconds) / workers, max(table_seconds, default=0.0))


@using_cache()
def preview(league: LeagueSource, out: str | os.PathLike[str] | None, fresh: bool, update: bool) -> Preview:
    entrants, folder = load_entrants(league, out, fresh, update)
    resumed = resume(folder, entrants, fresh, update)
    entrants = resumed.entrants
    excluded = {bot.version for bot in entrants.bots if bot.problem or resumed.known_refusals.get(bot.version)}
    if entrants.league.format == LADDER:
        entrants, plan = _plan_longest_ladder(entrants, folder, fresh, excluded)
    else:
        plan = plan_league(entrants, resumed.previous_run, excluded)
    game = entrants.league.setup.game.load()
    with blaming_game(game.name):
        return Preview(entrants, plan, {seats: _average_decisions_per_game(game, seats) for seats in plan.sizes})


def _plan_longest_ladder(entrants: Entrants, folder: Path, fresh: bool, excluded: set[str]) -> tuple[Entrants, Plan]:
    """Return a ladder's entrants with its submitted versions added, and a plan that takes every pair to the cap."""
    league = entrants.league
    bots = list(entrants.bots)
    played = []
    if store_path(folder).exists():
        store = StoreReader(folder).snapshot()
        submitted = [bot for bot in store.playing() if bot.submitted]
        bots += [restore_bot(store, bot, league.setup, "Or retire it.") for bot in submitted]
        played = [] if fresh else store.tables(PLAYED)
    playing = [bot for bot in bots if not bot.problem and bot.version not in excluded]
    versions = [bot.version for bot in playing]
    sizes = entrants.sizes(playing)
    kept = [table for table in played if len(table.bots) in sizes and set(versions).issuperset(table.bots)]
    to_play = even_tables(league.games_per_bot, versions, count_shared_games(versions, sizes, kept), first_game=1)
    return replace(entrants, bots=bots), Plan(sizes, kept, to_play)


def _average_decisions_per_game(game: Game, seats: int) -> float:
    rng = Random(0)
    decisions = 0
    for _ in range(_SAMPLE_GAMES):
        state = game.start(seats, rng.randbytes(32))
        while state.player is not None:
            legal = state.legal()
            if len(legal) > 1:  # A bot is not asked when it has only one legal action.
                decisions += 1
            state.apply(rng.choice(legal))
    return decisions / _SAMPLE_GAMES
