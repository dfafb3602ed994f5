"""What reusing processes and keeping games in flight gain, and what they cost in memory."""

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
from arena.tournament.workers.idle_processes import VARIABLE, budget
from arena.workbench.scaffold import write_kit
from bench import floor
from bench.measuring import ARENA, C_BOT, CORES, ROOT, Run, played, report, run_league, spread, timed

FIRST_RELEASE = "067e66c"

_CLASS, _SEATS, _GAMES_A_BOT = 40, 4, 200
_GAMES_SINGLY, _GAMES_IN_FLIGHT = 1536, 4000
_CROWD, _SMALL_BUDGET_MB = 400, 1024


def class_of_kits(folder: Path, repeats: int) -> None:
    """Both leagues play as many games, so that the command's own start weighs the same in each."""
    games = _CLASS * _GAMES_A_BOT // _SEATS
    for title, kit in (("NumPy kit bots", _numpy_kit(folder / "numpy")), ("Java kit bots", _kit(folder / "java"))):
        run_league(folder / "out", kit, _SEATS, _SEATS, _SEATS, CORES)  # Builds it.
        pairs = [
            [run_league(folder / "out", kit, bots, _SEATS, games, CORES[-1:]) for bots in (_SEATS, _CLASS)]
            for _ in range(repeats)
        ]
        report(f"{_SEATS} {title}, one core: games/s", spread([_rate(few) for few, _ in pairs], 1))
        report(f"{_CLASS} {title}, one core: games/s", spread([_rate(many) for _, many in pairs], 1))
        report(f"{_CLASS} {title}: time a game against {_SEATS}", spread([_rate(a) / _rate(b) for a, b in pairs], 2))
        afresh = run_league(folder / "out", kit, _CLASS, _SEATS, games // 10, CORES[-1:], reuse="off")
        report(f"{_CLASS} {title}, `reuse: off`, one short run: games/s", f"{_rate(afresh):.1f}")


def in_flight(folder: Path, repeats: int) -> None:
    subprocess.run(["cc", "-O2", "-o", folder / "instant", C_BOT], check=True)
    message, released = floor.typical_turn(_SEATS), _first_release(folder / "released")
    singly = {"one game at a time": {"path": C_BOT, "args": "32"}, "with no promise": C_BOT}
    rates: dict[str, list[float]] = {way: [] for way in ("in flight", *singly, FIRST_RELEASE)}
    floors = []
    run_league(folder / "out", C_BOT, _SEATS, _SEATS, _SEATS, CORES)  # Builds it.
    for _ in range(repeats):
        floors.append(floor.round_trips_a_second([str(folder / "instant")], message))
        rates["in flight"].append(_decisions(_comparison(folder / "out")))
        for way, bot in singly.items():
            rates[way].append(_decisions(run_league(folder / "out", bot, _SEATS, _SEATS, _GAMES_SINGLY, CORES[-1:])))
        if released:
            rates[FIRST_RELEASE].append(_decisions(_league_under(released, folder / "first", _GAMES_SINGLY)))
    report("C bots, 4 seats, one core: floor", spread(floors))
    for way, own in rates.items():
        if own:
            report(f"C bots, {way}: decisions/s", spread(own))
            report(f"C bots, {way}: share of the floor", spread(_ratios(own, floors), 2))
        if released and way != FIRST_RELEASE:
            report(f"C bots, {way}: times {FIRST_RELEASE}", spread(_ratios(own, rates[FIRST_RELEASE]), 2))


def waiting_memory(folder: Path, repeats: int) -> None:
    """Run once under each budget. It is the private memory of all the bots' processes, sampled each second."""
    league = folder / "crowd.yaml"
    keys = {"bots": [str(_kit(folder / "python"))] * _CROWD, "seats": _SEATS, "games_per_bot": 40, "luck": "off"}
    league.write_text(json.dumps(keys))
    for stated in ("", f"{_SMALL_BUDGET_MB}MB"):
        allowed = _SMALL_BUDGET_MB if stated else budget(workers=1, held=0).memory // MB
        command = ["taskset", "-c", str(CORES[-1]), ARENA, "run", league, "--out", folder / "crowd", "--fresh"]
        quiet, samples = subprocess.DEVNULL, []
        with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | {VARIABLE: stated}) as run:
            while run.poll() is None:
                time.sleep(1)
                samples.append(_private_bytes_of_bots(run.pid) / MB)
        if run.returncode:
            sys.exit(f"{command} failed.")
        quarters = [median(samples[len(samples) * part // 4 : len(samples) * (part + 1) // 4]) for part in range(4)]
        figures = f"at most {max(samples):,.0f}; by quarter of the run {', '.join(f'{mb:,.0f}' for mb in quarters)}"
        report(f"{_CROWD} reusable Python bots, a budget of {allowed:,} MB: MB", figures)


def _kit(folder: Path, language: str = "") -> Path:
    write_kit(folder, language or folder.name)
    return folder


def _numpy_kit(folder: Path) -> Path:
    strategy = _kit(folder, "python") / "strategy.py"
    strategy.write_text(f"import numpy\n{strategy.read_text()}")
    return folder


def _comparison(out: Path) -> Run:
    """Two equal bots and a tiny margin, so that it plays all its games."""
    sides = [C_BOT, C_BOT, "--new-args", 32, "--old-args", 33]
    terms = ["--seats", _SEATS, "--raw", "--margin", 0.0001, "--max-games", _GAMES_IN_FLIGHT, "--seed", 5]
    return played(out, timed([ARENA, "compare", *sides, *terms, "--out", out, "--fresh"], CORES[-1:]))


def _first_release(folder: Path) -> Path | None:
    """Its code, from this clone's history, compiled and with the bot built."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE, "arena"], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        report(FIRST_RELEASE, "not measured: this checkout lacks that commit")
        return None
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    _league_under(folder, folder / "warm", _SEATS)
    return folder


def _league_under(checkout: Path, out: Path, games: int) -> Run:
    league = out.with_suffix(".yaml")
    league.write_text(json.dumps({"bots": [str(C_BOT)] * _SEATS, "seats": _SEATS, "games_per_bot": games}))
    shutil.rmtree(out, ignore_errors=True)
    arena = ["env", f"PYTHONPATH={checkout}", sys.executable, "-P", "-m", "arena"]
    return played(out, timed([*arena, "run", league, "--out", out], CORES[-1:]))


def _private_bytes_of_bots(run: int) -> int:
    """Of all below its workers, shared pages counted once."""
    total, waiting = 0, [child for worker in _children(run) for child in _children(worker)]
    while waiting:
        waiting += _children(pid := waiting.pop())
        with suppress(OSError, IndexError):
            total += 1024 * int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss_Anon:")[1].split()[0])
    return total


def _children(pid: int) -> list[int]:
    with suppress(OSError):
        return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
    return []


def _rate(run: Run) -> float:
    return run.games / run.timed.seconds


def _decisions(run: Run) -> float:
    return run.decisions / run.timed.seconds


def _ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    return [one / other for one, other in zip(above, below, strict=True)]
