"""Measure how long a newcomer to a ladder waits for its first rank, with one worker."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

import arena
from arena.league.schedule.tables import Table
from arena.referee.results import GameResult, TableResult
from arena.referee.timing import Timing
from arena.results.ratings.cache import RatingCache
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable
from arena.results.store.writer import StoreWriter
from bench.measuring import ARENA, PYTHON_BOT, format_samples, print_figure

_SLOW_BOT = """
import time
from arena.sdk import run

def choose(view, legal):
    time.sleep(0.95)
    return 0

run(choose)
"""
_VERSIONS = 1000
_STORED_GAMES = 200_000
_SECONDS_BEFORE_A_NEWCOMER = 12
_MAX_WAIT_SECONDS = 300


def beside_a_slow_bot(folder: Path, repeats: int) -> None:
    (folder / "slow.py").write_text(_SLOW_BOT)
    ladder = _make_ladder(folder, ["builtin:greedy", "builtin:heuristic", str(folder / "slow.py")])
    with _running(ladder, "beside a bot that takes a second a move"):
        print_figure("  seconds to a first rank", format_samples(_waits_while_running(ladder, repeats), 1))


def among_many_versions(folder: Path, repeats: int) -> None:
    for games in (0, _STORED_GAMES):
        ladder = _make_ladder(folder / str(games), ["builtin:greedy"])
        _fill(ladder, games)
        started = time.monotonic()
        arena.submit(PYTHON_BOT, ladder, name="first")
        with _running(ladder, f"among {_VERSIONS:,} versions with {games:,} games"):
            print_figure(
                "  seconds to a first rank, as the run starts", f"{_wait_for_rank(ladder, 'first', started):.1f}"
            )
            print_figure("  the same while it runs", format_samples(_waits_while_running(ladder, repeats), 1))


def _make_ladder(folder: Path, bots: list[str]) -> Path:
    ladder = folder / "ladder"
    ladder.mkdir(parents=True)
    (ladder / "league.yaml").write_text(json.dumps({"format": "ladder", "seats": 2, "bots": bots}))
    return ladder


@contextmanager
def _running(ladder: Path, title: str) -> Iterator[None]:
    """Run the ladder while the block lasts, and then print the peak memory of its largest process."""
    print(title, flush=True)
    command = [ARENA, "run", ladder / "league.yaml", "--out", ladder, "--watch", "--workers", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.send_signal(signal.SIGTERM)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    print_figure("  peak memory (MB)", f"{usage.ru_maxrss / 1024:,.0f}")


def _waits_while_running(ladder: Path, repeats: int) -> list[float]:
    waits = []
    for number in range(repeats):
        time.sleep(_SECONDS_BEFORE_A_NEWCOMER)
        started = time.monotonic()
        arena.submit(PYTHON_BOT, ladder, name=f"newcomer {number}")
        waits.append(_wait_for_rank(ladder, f"newcomer {number}", started))
    return waits


def _wait_for_rank(ladder: Path, name: str, started: float) -> float:
    """Return the seconds from `started` until the standings have been read with a score for this version."""
    version = StoreReader(ladder).bot(name).version
    while not StoreReader(ladder).tables_of(version):
        assert time.monotonic() - started < _MAX_WAIT_SECONDS, f"{name} has no game"
        time.sleep(0.5)
    [row] = [row for row in arena.load(ladder).standings() if row["bot"] == name]
    assert row["score"] is not None
    return time.monotonic() - started


def _fill(ladder: Path, games: int) -> None:
    """Enter many copies of one version, and store made-up games between random pairs of them."""
    arena.submit(PYTHON_BOT, ladder, name="original")
    arena.run(ladder / "league.yaml", ladder, duration="2s")
    store, rng = StoreReader(ladder).snapshot(), Random(0)
    original, real_table = store.bot("original"), store.tables(PLAYED)[0].first_game
    recording, [protections] = store.recording(real_table).first_games(2), store.protections()
    copies = [replace(original, version=f"v{number:012x}", name=f"v{number}") for number in range(_VERSIONS)]
    timings = [Timing(moves=200, seconds=0.01)] * 2

    def made_up_table(first_game: int) -> PlayedTable:
        table = Table(first_game, tuple(copy.version for copy in rng.sample(copies, 2)), 1)
        results = [
            GameResult(game_id, lineup, rng.sample([1, 2], 2), [], [[], []], [], [0.0, 0.0])
            for game_id, lineup in zip(table.game_ids, table.lineups(), strict=True)
        ]
        return PlayedTable(table, TableResult(results, recording, timings, protections))

    with closing(StoreWriter(ladder)) as writer:
        with writer.amend_ladder() as amendment:
            for copy in copies:
                amendment.enter(copy)
        if games:
            writer.add_tables([*map(made_up_table, range(store.next_game(), store.next_game() + games, 2))])
        RatingCache(StoreReader(ladder)).save(writer)
