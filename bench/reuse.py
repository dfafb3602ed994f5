"""Measure what is gained by reusing processes and by playing many games at once, and what that costs in memory."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

from arena.common.limits import MB
from arena.games.registry import GameSpec
from arena.tournament.workers.idle_processes import MEMORY_BUDGET_VARIABLE, idle_budget
from arena.workbench.scaffold import write_kit
from bench import floor
from bench.measuring import (
    ARENA,
    C_BOT,
    CORES,
    ROOT,
    LeagueMeasurement,
    checked_run,
    format_samples,
    print_figure,
    run_league,
    time_command,
)

FIRST_RELEASE = "067e66c"

_CLASS_SIZE = 40
_SEATS = 4
_GAMES_PER_BOT = 200
_GAMES_ONE_AT_A_TIME = 1536
_GAMES_IN_FLIGHT = 4000
_LARGE_CLASS_SIZE = 400
_SMALL_BUDGET_MB = 1024


def class_of_kits(folder: Path, repeats: int) -> None:
    """Compare a league of 4 kit bots with one of 40. Both play the same number of games, so start-up counts equally."""
    games = _CLASS_SIZE * _GAMES_PER_BOT // _SEATS
    for title, kit in (("NumPy kit bots", _numpy_kit(folder / "numpy")), ("Java kit bots", _kit(folder / "java"))):
        run_league(folder / "out", kit, _SEATS, _SEATS, _SEATS, CORES)  # The build must not be timed.
        pairs = [
            [run_league(folder / "out", kit, bots, _SEATS, games, CORES[-1:]) for bots in (_SEATS, _CLASS_SIZE)]
            for _ in range(repeats)
        ]
        print_figure(
            f"{_SEATS} {title}, one core: games/s", format_samples([_games_per_second(few) for few, _ in pairs], 1)
        )
        print_figure(
            f"{_CLASS_SIZE} {title}, one core: games/s",
            format_samples([_games_per_second(many) for _, many in pairs], 1),
        )
        print_figure(
            f"{_CLASS_SIZE} {title}: time a game against {_SEATS}",
            format_samples([_games_per_second(a) / _games_per_second(b) for a, b in pairs], 2),
        )
        without_reuse = run_league(folder / "out", kit, _CLASS_SIZE, _SEATS, games // 10, CORES[-1:], reuse="off")
        print_figure(
            f"{_CLASS_SIZE} {title}, `reuse: off`, one short run: games/s", f"{_games_per_second(without_reuse):.1f}"
        )


def in_flight(folder: Path, repeats: int) -> None:
    subprocess.run(["cc", "-O2", "-o", folder / "instant", C_BOT], check=True)
    message, released = floor.typical_turn(_SEATS), _prepare_first_release(folder / "released")
    one_at_a_time = {"one game at a time": {"path": C_BOT, "args": "32"}, "with no promise": C_BOT}
    rates: dict[str, list[float]] = {mode: [] for mode in ("in flight", *one_at_a_time, FIRST_RELEASE)}
    floors = []
    run_league(folder / "out", C_BOT, _SEATS, _SEATS, _SEATS, CORES)  # The build must not be timed.
    for _ in range(repeats):
        floors.append(floor.round_trips_per_second([str(folder / "instant")], message))
        rates["in flight"].append(_decisions_per_second(_comparison(folder / "out")))
        for mode, bot in one_at_a_time.items():
            rates[mode].append(
                _decisions_per_second(run_league(folder / "out", bot, _SEATS, _SEATS, _GAMES_ONE_AT_A_TIME, CORES[-1:]))
            )
        if released:
            rates[FIRST_RELEASE].append(
                _decisions_per_second(_run_league_with_checkout(released, folder / "first", _GAMES_ONE_AT_A_TIME))
            )
    print_figure("C bots, 4 seats, one core: floor", format_samples(floors))
    for mode, samples in rates.items():
        if samples:
            print_figure(f"C bots, {mode}: decisions/s", format_samples(samples))
            print_figure(f"C bots, {mode}: share of the floor", format_samples(_ratios(samples, floors), 2))
        if released and mode != FIRST_RELEASE:
            print_figure(
                f"C bots, {mode}: times {FIRST_RELEASE}", format_samples(_ratios(samples, rates[FIRST_RELEASE]), 2)
            )


def waiting_memory(folder: Path, repeats: int) -> None:
    """Sample the private memory of all the bots' processes each second, in one run under each memory budget."""
    league = folder / "crowd.yaml"
    keys = {
        "bots": [str(_kit(folder / "python"))] * _LARGE_CLASS_SIZE,
        "seats": _SEATS,
        "games_per_bot": 40,
        "luck": "off",
    }
    league.write_text(json.dumps(keys))
    for setting in ("", f"{_SMALL_BUDGET_MB}MB"):
        allowed = _SMALL_BUDGET_MB if setting else idle_budget(workers=1, held_bytes=0).memory // MB
        command = ["taskset", "-c", str(CORES[-1]), ARENA, "run", league, "--out", folder / "crowd", "--fresh"]
        quiet = subprocess.DEVNULL
        samples = []
        with subprocess.Popen(
            command, stdout=quiet, stderr=quiet, env=os.environ | {MEMORY_BUDGET_VARIABLE: setting}
        ) as run:
            while run.poll() is None:
                time.sleep(1)
                samples.append(_private_bytes_of_bots(run.pid) / MB)
        if run.returncode:
            sys.exit(f"{command} failed.")
        quarters = [median(samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4]) for part in range(4)]
        figures = f"at most {max(samples):,.0f}; by quarter of the run {', '.join(f'{mb:,.0f}' for mb in quarters)}"
        print_figure(f"{_LARGE_CLASS_SIZE} reusable Python bots, a budget of {allowed:,} MB: MB", figures)


def _kit(folder: Path, language: str = "") -> Path:
    write_kit(folder, language or folder.name, GameSpec())
    return folder


def _numpy_kit(folder: Path) -> Path:
    strategy = _kit(folder, "python") / "strategy.py"
    strategy.write_text(f"import numpy\n{strategy.read_text()}")
    return folder


def _comparison(out: Path) -> LeagueMeasurement:
    """Compare two equal bots with a tiny margin, so that the comparison plays all its games."""
    sides = [C_BOT, C_BOT, "--new-args", 32, "--old-args", 33]
    options = ["--seats", _SEATS, "--raw", "--margin", 0.0001, "--max-games", _GAMES_IN_FLIGHT, "--seed", 5]
    return checked_run(out, time_command([ARENA, "compare", *sides, *options, "--out", out, "--fresh"], CORES[-1:]))


def _prepare_first_release(folder: Path) -> Path | None:
    """Unpack release 1.0 from this clone's history, and run it once to compile its code and build the bot."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE, "arena"], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        print_figure(FIRST_RELEASE, "not measured: this checkout lacks that commit")
        return None
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    _run_league_with_checkout(folder, folder / "warm", _SEATS)
    return folder


def _run_league_with_checkout(checkout: Path, out: Path, games: int) -> LeagueMeasurement:
    league = out.with_suffix(".yaml")
    league.write_text(json.dumps({"bots": [str(C_BOT)] * _SEATS, "seats": _SEATS, "games_per_bot": games}))
    shutil.rmtree(out, ignore_errors=True)
    arena = ["env", f"PYTHONPATH={checkout}", sys.executable, "-P", "-m", "arena"]
    return checked_run(out, time_command([*arena, "run", league, "--out", out], CORES[-1:]))


def _private_bytes_of_bots(run_pid: int) -> int:
    """Return the memory of all processes below a run's workers. A page that they share counts once."""
    total = 0
    pending = [child for worker in _children(run_pid) for child in _children(worker)]
    while pending:
        pid = pending.pop()
        pending += _children(pid)
        with suppress(OSError, IndexError):
            total += 1024 * int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss_Anon:")[1].split()[0])
    return total


def _children(pid: int) -> list[int]:
    with suppress(OSError):
        return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
    return []


def _games_per_second(run: LeagueMeasurement) -> float:
    return run.games / run.timed.seconds


def _decisions_per_second(run: LeagueMeasurement) -> float:
    return run.decisions / run.timed.seconds


def _ratios(numerators: Sequence[float], denominators: Sequence[float]) -> list[float]:
    return [numerator / denominator for numerator, denominator in zip(numerators, denominators, strict=True)]
