"""Measure whether `arena explain` finds a bot's weakness, and estimates its cost correctly.

Each bot plays against `builtin:expert`. If it were as good it would score 50%, so the true cost is the distance from
its score to 50%. Usage: python -m bench.explaining [GAMES]
"""

import sys
import tempfile
import time
from pathlib import Path

import arena

FLAWED = Path(__file__).parent / "bots/flawed.py"
CASES = [("swap", 4), ("jokers", 2), ("board", 2), ("board", 4), ("builtin:heuristic", 2), ("builtin:search", 2)]
"""Each case has a flaw or a built-in bot, and a table size."""


def play_league(flaw: str, seats: int, games: int, folder: Path, seed: int, **keys) -> arena.Results:
    program = {"path": flaw} if flaw.startswith("builtin:") else {"path": str(FLAWED), "env": {"FLAW": flaw}}
    bots = [{"name": "flawed", **program}, *["builtin:expert"] * (seats - 1)]
    return arena.run({"bots": bots, "seats": seats, "games_per_bot": games, "seed": 2**80 + seed, **keys}, folder)


def main() -> None:
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    for flaw, seats in CASES:
        with tempfile.TemporaryDirectory() as folder:
            results = play_league(flaw, seats, games, Path(folder), seed=1)
            started = time.monotonic()
            explanation = arena.explain(results, "flawed")
            seconds = time.monotonic() - started
        low, high = explanation.results["play_interval"]
        truth = f"{50 - 100 * explanation.results['play']:.1f} ± {50 * (high - low):.1f}"
        print(f"{flaw}, {seats} seats: it truly costs {truth}; explained in {seconds:.1f} s", flush=True)
        print(*(f"  {finding}" for finding in explanation.findings), sep="\n")


if __name__ == "__main__":
    main()
