"""Measure how soon the tuner proves a gain for examples/weighted.cpp, and compare its optimiser with two others.

python -m bench.tuning real [--seeds 5] [--for 4m]
python -m bench.tuning optimisers [--seeds 20]      (the CMA-ES column needs the `bench` extra)
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from arena.workbench.tune import pacing
from arena.workbench.tune.optimiser import Observation, Optimiser
from bench.measuring import ARENA, CORES, ROOT, format_samples, print_figure

BOT, OPPONENT = ROOT / "examples/weighted.cpp", "builtin:greedy"
POOR_START = {"CARDS": "-1.0:-5:5", "JOKERS": "2.0:-5:5", "HEIGHT": "2.0:-5:5", "WHOLE_SET": "-1.0:-5:5"}
NOISE = 0.3
"""This is the standard deviation of the score of one even game at two seats, with luck taken out."""


class Landscape(NamedTuple):
    start: np.ndarray
    logit: Callable[[np.ndarray], float]

    def score(self, point):
        return 1 / (1 + np.exp(min(30, -self.logit(np.asarray(point)))))

    def play(self, point, games, rng):
        score = self.score(point)
        return score + rng.normal() * NOISE * np.sqrt(max(0.1, 4 * score * (1 - score)) / games)


def landscapes(rng):
    """Return test functions by name. Each has its peak, a logit of 0.4 or a score of 59.9%, at a random place."""

    def bowl(size, distance, drop, matters=None, stretch=1.0, shape=lambda squared: squared):
        top = rng.uniform(0.25, 0.75, size)
        start = (top + distance * rng.choice([-1, 1], size)).clip(0, 1)
        axes = np.linalg.qr(rng.normal(size=(size, size)))[0] if stretch > 1 else np.eye(size)
        scales = (np.geomspace(1, stretch, size) * (np.arange(size) < (matters or size)))[:, None] * axes
        at_start = np.square(scales @ (start - top)).sum()
        return Landscape(start, lambda x: 0.4 - drop * shape(np.square(scales @ (x - top)).sum() / at_start)), top

    def by_a_cliff():
        smooth, top = bowl(4, 0.3, 1.0)
        side = np.sign(top[0] - smooth.start[0])
        return Landscape(smooth.start, lambda x: -30 if side * (x[0] - top[0]) > 0.1 else smooth.logit(x))

    def lopsided():
        """Return a landscape where too high a value costs five times as much as too low a value."""
        top = rng.uniform(0.4, 0.8, 4)
        return Landscape(top - 0.35, lambda x: 0.4 - 2 * np.square(x - top) @ np.where(x > top, 5, 1))

    return {
        "4 parameters, a poor start": bowl(4, 0.35, 2.0)[0],
        "4, a slight gain": bowl(4, 0.3, 0.3)[0],
        "4, along a ridge": bowl(4, 0.3, 1.5, stretch=6)[0],
        "4, a good start in wide ranges": bowl(4, 0.05, 0.2)[0],
        "4, in steps": bowl(4, 0.35, 1.5, shape=lambda squared: np.floor(6 * np.sqrt(squared)) / 6)[0],
        "4, beside values that crash": by_a_cliff(),
        "4, lopsided": lopsided(),
        "4, a narrow peak": bowl(4, 0.04, 0.8)[0],
        "4, a gentle slope to the far corner": Landscape(np.full(4, 0.1), lambda x: 0.4 - 0.4 * (1 - x).sum()),
        "12, of which 6 matter": bowl(12, 0.25, 1.0, matters=6)[0],
        "30": bowl(30, 0.2, 1.0)[0],
    }


def quadratic_fit(landscape, games, rng):
    """Run arena's optimiser as a real search does: a trial does not know the results of the trials just before it."""
    optimiser = Optimiser(landscape.start, np.zeros(len(landscape.start)))
    region = optimiser.initial_region
    fitted_on = 0
    observations = []
    point_rng = Random(int(rng.integers(2**32)))
    while True:
        length = 2 * pacing.rotations_for_trial(len(observations), 2)
        if length > games:
            break
        games -= length
        while pacing.next_refit(fitted_on) <= pacing.trials_required_before(len(observations)):
            fitted_on = pacing.next_refit(fitted_on)
            region = optimiser.refit(region, observations[:fitted_on])
        point = optimiser.draw(region, point_rng)
        observations.append(Observation(point, landscape.play(point, length, rng), length, 0))
    while fitted_on < len(observations):
        fitted_on = pacing.next_refit(fitted_on)
        region = optimiser.refit(region, observations[:fitted_on])
    return region.centre


def spsa(landscape, games, rng, paced=False, last_probe=0.15, last_rate=0.02, length=8):
    """Run SPSA with the usual exponents, and with the best of four pairs of gains on these landscapes.

    SPSA has to know its budget. If `paced`, as large a share of its tables is in progress as in arena's search.
    Otherwise two tables are.
    """
    points, steps = [landscape.start], games // (2 * length)
    for step in range(1, steps + 1):
        probe = last_probe * (steps / step) ** 0.101
        gain = last_rate * last_probe**2 * (1.1 * steps / (0.1 * steps + step)) ** 0.602
        signs = rng.choice([-1, 1], len(landscape.start))
        centre = points[pacing.trials_required_before(2 * step - 2) // 2 if paced else -1]
        up, down = (landscape.play((centre + side * probe * signs).clip(0, 1), length, rng) for side in (1, -1))
        points.append((points[-1] + gain / probe * length * (up - down) * signs).clip(0, 1))
    return points[-1]


def cma_es(landscape, games, rng, length=32, spread=0.2):
    from cmaes import CMA

    bounds = np.array([[0.0, 1.0]] * len(landscape.start))
    search = CMA(landscape.start.copy(), spread, bounds, seed=int(rng.integers(2**31)), n_max_resampling=3)
    for _ in range(games // (length * search.population_size)):
        points = [search.ask() for _ in range(search.population_size)]
        search.tell([(point, -landscape.play(point, length, rng)) for point in points])
    return search.mean.clip(0, 1)


def shortfalls(method, games, seeds):
    """Return, for each landscape, the mean points of score by which the method's answer is below the peak."""
    by_landscape = {}
    for seed in range(seeds):
        for name, landscape in landscapes(np.random.default_rng(seed)).items():
            answer = method(landscape, games, np.random.default_rng([seed, 1]))
            by_landscape.setdefault(name, []).append(100 * (1 / (1 + np.exp(-0.4)) - landscape.score(answer)))
    return {name: np.mean(points) for name, points in by_landscape.items()}


def compare_optimisers(seeds):
    methods = {"the start": lambda landscape, *_: landscape.start, "arena": quadratic_fit, "SPSA": spsa}
    methods["paced"] = partial(spsa, paced=True)
    if find_spec("cmaes"):
        methods["CMA-ES"] = cma_es
    for games in 2_000, 15_000:
        columns = [shortfalls(method, games, seeds) for method in methods.values()]
        print_figure(
            f"Points short of the best score, after {games:,} games", "".join(f"{name:>10}" for name in methods)
        )
        for name in columns[0]:
            print_figure(f"  {name}", "".join(f"{column[name]:10.1f}" for column in columns))
        print_figure("  mean", "".join(f"{np.mean([*column.values()]):10.1f}" for column in columns))


def run_arena(*arguments, cache):
    done = subprocess.run(
        [ARENA, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | {"ARENA_CACHE": str(cache)},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[:2]),
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def tune_for_real(seeds, budget):
    """Time whole `arena tune` commands on two cores, with the sandbox on and the build included."""
    parameters = [f"--param={name}={text}" for name, text in POOR_START.items()]
    seconds, verdicts, before = [], [], None
    for seed in range(1, seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            cache, started = Path(folder, "cache"), time.perf_counter()
            options = ["--against", OPPONENT, "--seed", seed, "--out", Path(folder, "out"), *budget]
            result = json.loads(run_arena("tune", BOT, *parameters, *options, "--format", "json", cache=cache))
            seconds.append(time.perf_counter() - started)
            verdicts.append(result["verdict"])
            before = before or score_against_opponent(result["start"], cache)
            after = score_against_opponent(result["best"], cache)
        head_to_head = f"{result['test']['score']:.1%} against the start" if result["test"] else "no test"
        print_figure(f"Seed {seed}: {result['verdict']}, {seconds[-1]:.0f} s, {result['games']:,} games", head_to_head)
        print_figure(f"  {json.dumps(result['best'])}", f" against {OPPONENT}: from {before:.1%} to {after:.1%}")
    print_figure(f"Proven better in {verdicts.count('better')} of {seeds} runs; seconds", format_samples(seconds))


def score_against_opponent(values, cache):
    """Return the score in a league of a fixed length. `compare` would stop early, with only a rough score."""
    league, out = cache.with_name("league.yaml"), cache.with_name("league")
    bots = [{"name": "weighted", "path": str(BOT), "env": values}, OPPONENT]
    league.write_text(json.dumps({"bots": bots, "seats": 2, "games_per_bot": 1000, "seed": 1}))
    run_arena("run", league, "--out", out, "--fresh", cache=cache)
    rows = json.loads(run_arena("standings", out, "--format", "json", cache=cache))
    return next(row["score"] for row in rows if row["bot"] == "weighted")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["real", "optimisers"], help="both, if left out")
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--for", dest="duration", help="in place of the default budget")
    parser.add_argument("--max-games", type=int, help="likewise")
    options = parser.parse_args()
    if options.part != "real":
        compare_optimisers(options.seeds or 20)
    if options.part != "optimisers":
        limits = {"--for": options.duration, "--max-games": options.max_games}
        tune_for_real(options.seeds or 3, [f"{option}={value}" for option, value in limits.items() if value])


if __name__ == "__main__":
    main()
