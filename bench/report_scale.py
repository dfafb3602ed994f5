"""Time `arena report` on a large league, and measure the size of what it writes.

The schedule is a real one. Its tables reuse the results of a few that built-in bots play here, so the standings mean
nothing, but the games are as long as real ones.

    python bench/report_scale.py [--bots 100] [--games 100000] [--keep DIR]
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import arena
from arena.league.schedule.planner import plan_tables
from arena.referee.recording import Recorder
from arena.referee.results import GameResult, TableResult
from arena.referee.timing import Timing
from arena.results.ratings.cache import RatingCache
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter, create_store
from arena.sandbox.output import LogPart

SIZES = (2, 4, 8)


def play_sample(folder: Path, **keys: object) -> StoreReader:
    league = {"bots": ["builtin:greedy", "builtin:random"] * 4, "seats": list(SIZES), "games_per_bot": 16, **keys}
    return StoreReader(arena.run(league, folder, workers=1).folder).snapshot()


def write_large_store(folder: Path, sample: StoreReader, bots: int, games: int) -> None:
    names = [f"student-bot-{number:03}" for number in range(bots)]
    games_per_bot = round(games / bots / sum(1 / size for size in SIZES))
    tables = plan_tables(names, SIZES, games_per_bot)
    settings = replace(sample.settings, name="A large league", games_per_bot=games_per_bot)
    entrants = [replace(sample.bots()[0], name=name, version=name, language="python") for name in names]
    played = {size: [game for game in sample.games() if len(game.bots) == size] for size in SIZES}
    recordings: dict[tuple[int, int, int], bytes] = {}
    rng = Random(0)
    [protections] = sample.protections()
    folder.mkdir(parents=True)
    create_store(folder, settings)
    with closing(StoreWriter(folder)) as writer:
        writer.set_league(settings, entrants, [], tables)
        for table in tables:
            size = len(table.bots)
            first = rng.randrange(len(played[size]))
            reused = [*islice(cycle(played[size]), first, first + table.games)]
            key = (size, first, table.games)
            if key not in recordings:
                recorder = Recorder()
                for game in reused:
                    recorder.add(sample.events(game), [])
                recordings[key] = recorder.finish()
            logs = [[LogPart(2, "a line of debugging\n")]] * size
            results = [
                GameResult(table.first_game + index, lineup, game.places, [], logs, [], game.luck)
                for index, (lineup, game) in enumerate(zip(table.lineups(), reused, strict=True))
            ]
            timing = Timing(moves=1000, seconds=1.0, slowest=0.01, peak_memory=10 << 20)
            writer.add_tables([PlayedTable(table, TableResult(results, recordings[key], [timing] * size, protections))])
        RatingCache(StoreReader(folder)).save(writer)


def _processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(folder: Path, *options: str) -> str:
    started, before = time.perf_counter(), _processor_seconds()
    subprocess.run([sys.executable, "-m", "arena", "report", str(folder), *options], check=True, capture_output=True)
    seconds = f"{time.perf_counter() - started:.1f} s ({_processor_seconds() - before:.1f} s of processor time)"
    megabytes = sum(path.stat().st_size for path in (folder / "report").rglob("*") if path.is_file()) / 1e6
    replays = len([*(folder / "report" / "games").iterdir()])
    return f"{' '.join(['arena report', *options])}: {seconds}, {megabytes:.1f} MB, {replays} replays"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `arena report` on a large league.")
    parser.add_argument("--bots", type=int, default=100)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the league")
    options = parser.parse_args()
    if options.bots < max(SIZES) or options.games < 2 * options.bots:
        parser.error(f"it needs at least {max(SIZES)} bots, and twice as many games as bots")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists: name a new folder")
    with TemporaryDirectory() as scratch:
        sample = play_sample(Path(scratch, "sample"))
        folder = options.keep or Path(scratch, "large")
        write_large_store(folder, sample, options.bots, options.games)
        print(f"{options.bots} bots, {sum(1 for _ in StoreReader(folder).games()):,} games at tables of {SIZES}")
        print(measure(folder))
        print(measure(folder, "--anonymous"))


if __name__ == "__main__":
    main()
