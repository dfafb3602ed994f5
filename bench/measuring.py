"""Time whole commands and print figures, for all the benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from arena.results.store.reader import StoreReader

ROOT = Path(__file__).parent.parent
ARENA = str(Path(sys.executable).with_name("arena"))
C_BOT, PYTHON_BOT = ROOT / "bench/bots/instant.c", ROOT / "bots/first_legal.py"
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []  # Tests import this on macOS.


@dataclass(frozen=True)
class CommandCost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """This is the peak memory of the largest single process."""


@dataclass(frozen=True)
class LeagueMeasurement:
    timed: CommandCost
    games: int
    decisions: int


def time_command(command: Sequence[object], cores: Sequence[int] = CORES, cwd: Path | None = None) -> CommandCost:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return CommandCost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_league(
    out: Path, bot: object, bots: int, seats: int, games: int, cores: Sequence[int], *flags: object, reuse: str = "auto"
) -> LeagueMeasurement:
    """Time a whole `arena run`, with the sandbox on and every replay stored. Luck is off: bench/luck.py measures it."""
    league = out.with_suffix(".yaml")
    keys = {"bots": [bot] * bots, "seats": seats, "games_per_bot": games * seats // bots, "luck": "off"}
    league.write_text(json.dumps(keys | {"reuse": reuse}, default=str))
    return checked_run(out, time_command([ARENA, "run", league, "--out", out, "--fresh", *flags], cores))


def checked_run(out: Path, measured: CommandCost) -> LeagueMeasurement:
    """Count the games and decisions of a timed run, and stop the benchmark if the run is not a fair sample."""
    store = StoreReader(out)
    faults = [len(game.faults) for game in store.games()]
    if any(faults) or not all(store.protections()):
        sys.exit("The benchmark needs a sandbox, and bots that do not fault.")
    return LeagueMeasurement(measured, len(faults), sum(times.moves for times in store.move_times().values()))


def format_samples(samples: Sequence[float], digits: int = 0) -> str:
    """Return the median as text, followed by the lowest and the highest sample."""
    return f"{median(samples):,.{digits}f} ({min(samples):,.{digits}f} to {max(samples):,.{digits}f})"


def print_figure(measure: str, figure: str) -> None:
    print(f"{measure:<58}{figure}", flush=True)


def run_parts(parts: Mapping[str, Callable[[Path], None]]) -> None:
    """Run the parts that the command line names, or all of them, each in a temporary folder."""
    for name in sys.argv[1:] or parts:
        if name not in parts:
            sys.exit(f"The parts are: {', '.join(parts)}.")
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
