"""Create real stores whose results a test dictates. Their replays are borrowed from a few real games."""

from contextlib import closing
from dataclasses import replace
from random import Random

import arena
from arena.league.schedule.planner import plan_tables
from arena.referee.faults import Fault
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, TableResult
from arena.referee.timing import Timing
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter, create_store
from tests.support import league

FORFEITS = float("-inf")


def scripted(folder, names, performance, sizes=(2,), games=64, staff=(), **settings):
    """Create a store, write its report, and return the store.

    `performance(name, players, rng)` gives a bot's level in a game, and the highest level wins.
    """
    keys = league(*["builtin:random"] * max(sizes), seats=list(sizes), games_per_bot=1)
    sample = StoreReader(arena.run(keys, folder / "sample", workers=1).folder).snapshot()
    events = {len(game.bots): sample.events(game) for game in sample.games()}
    settings = replace(sample.settings, name="A scripted league", games_per_bot=games, **settings)
    model = replace(sample.bots()[0], language="python", submitted=settings.format == "ladder")
    entrants = [replace(model, name=name, version=name, staff=name in staff) for name in names]
    tables = plan_tables([name for name in names if name not in staff], sizes, games, staff=staff)
    rng = Random(0)
    [protections] = sample.protections()
    out = folder / "out"
    out.mkdir()
    create_store(out, settings)
    with closing(StoreWriter(out)) as writer:
        writer.set_league(settings, entrants, [], tables)
        writer.add_tables([_played(table, performance, rng, events[len(table.bots)], protections) for table in tables])
    arena.write_report(out, review=0)
    return StoreReader(out)


def _played(table, performance, rng, events, protections):
    recorder = Recorder()
    results = []
    seats = len(table.bots)
    for game, lineup in zip(table.game_ids, table.lineups(), strict=True):
        players = [table.bots[bot] for bot in lineup]
        levels = [performance(name, players, rng) for name in players]
        places = [1 + sum(other > level for other in levels) for level in levels]
        faults = [Fault(player, "crash", "", 1, 0) for player, level in enumerate(levels) if level == FORFEITS]
        results.append(GameResult(game, lineup, places, faults, [[]] * seats, []))
        recorder.add(events, [])
    timing = Timing(moves=10, seconds=0.01, slowest=0.002, peak_memory=10 << 20)
    return PlayedTable(table, TableResult(results, recorder.finish(), [timing] * seats, protections))


def by_strength(strengths):
    return lambda name, _, rng: rng.gauss(strengths[name], 1)


def address(store, page="index.html"):
    return (store.folder / "report" / page).as_uri()


def page_of(store, name):
    return address(store, f"bots/{sorted(bot.name for bot in store.bots()).index(name) + 1}.html")
