"""Measure large leagues, bots that flood their output, and how many results one client can take from a cluster."""

import json
import pickle
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.league.loader import load_league
from arena.league.schedule.planner import plan_tables
from arena.results.ratings.cache import RatingSaver
from arena.results.store.folder import store_path
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter, create_store
from arena.tournament.admission import conditions_for
from arena.tournament.entrants import gather_entrants
from arena.tournament.previous_run import PreviousRun
from arena.tournament.storage import to_stored_bot
from arena.tournament.workers.jobs import PlayTable
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from bench.measuring import ARENA, C_BOT, CORES, format_samples, print_figure, run_league, time_command

_FLOODER = """import sys
print('{"ready":true}')
for line in sys.stdin:
    if '"turn"' in line:
        for _ in range(%d):
            sys.stderr.write("x" * (1 << 20))
        for _ in range(100):
            print("x" * (1 << 20))
"""


def big_league(folder: Path, repeats: int) -> None:
    """Measure leagues of 200 bots. Each is played only once, because it takes minutes."""
    runs = {games: run_league(folder / f"games{games}", C_BOT, 200, 4, games, CORES) for games in (10_000, 100_000)}
    for games, run in runs.items():
        size = store_path(folder / f"games{games}").stat().st_size
        figures = f"{1000 * run.timed.seconds / run.games:.2f} ms and {size / run.games:,.0f} bytes a game"
        print_figure(f"200 bots, {run.games:,} games", f"{figures}; largest process {run.timed.peak_mb:.0f} MB")
    standings = [time_command([ARENA, "standings", folder / "games100000"]).seconds for _ in range(repeats)]
    print_figure("standings on those 100,000 games: s", format_samples(standings, 2))


def scheduling(folder: Path, repeats: int) -> None:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        plan_tables([str(number) for number in range(200)], [8], 200)
        seconds.append(time.perf_counter() - started)
    print_figure("scheduling 200 bots at 8 seats: s", format_samples(seconds, 2))


def flood(folder: Path, repeats: int) -> None:
    for megabytes in (1, 1000):
        (folder / "flooder.py").write_text(_FLOODER % megabytes)
        league = {
            "bots": ["flooder.py", "builtin:random"],
            "games_per_bot": 2,
            "luck": "off",
            "limits": {"move": "60s"},
        }
        (folder / "flood.yaml").write_text(json.dumps(league))
        peaks = [time_command([ARENA, "run", "flood.yaml", "--fresh"], cwd=folder).peak_mb for _ in range(repeats)]
        print_figure(f"largest process under {megabytes} MB of output a turn: MB", format_samples(peaks, 1))


def client(folder: Path, repeats: int) -> None:
    """Time how fast results are unpickled, stored and rated. One real table's result stands in for every table."""
    league = load_league({"bots": ["builtin:greedy"] * 4})
    entrants = gather_entrants(league)
    bots, _ = PreviousRun(secret=0).match_bots(entrants.bots)
    tables = plan_tables([bot.version for bot in bots], [4], 32_000)
    with LocalPool(1) as pool:
        result = run_one(pool, PlayTable(bots, 1, tables[0].lineups(), conditions_for(league.setup, 0, sandbox=True)))
    sent = pickle.dumps(result)
    settings = entrants.settings(0, (4,))
    rates = []
    for attempt in range(repeats):
        out = folder / f"client{attempt}"
        out.mkdir()
        create_store(out, settings)
        with closing(StoreWriter(out)) as store:
            store.set_league(settings, [to_stored_bot(bot, None) for bot in bots], [], tables)
            started, rating_saver = time.perf_counter(), RatingSaver(store, 0)
            for table in tables:
                received = pickle.loads(sent)
                games = [replace(game, id=game.id + table.first_game - 1) for game in received.games]
                store.add_tables([PlayedTable(table, replace(received, games=games))])
                rating_saver.count_games(table.games)
            rating_saver.save()
            rates.append(sum(table.games for table in tables) / (time.perf_counter() - started))
    print_figure("a client storing and rating, 4 seats: games/s", format_samples(rates))


def cluster(folder: Path, repeats: int) -> None:
    """Measure the client's processor time for each table on a real scheduler. It limits how many workers it can keep
    busy.
    """
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as dask:
        rates = []
        for _ in range(repeats):
            few, many = (
                run_league(folder / "out", C_BOT, 4, 4, games, CORES, "--cluster", dask.scheduler_address)
                for games in (32, 6400)
            )
            rates.append((many.games - few.games) / (many.timed.cpu_seconds - few.timed.cpu_seconds))
    print_figure("a client on Dask, 4 seats: games a second of its CPU", format_samples(rates))
