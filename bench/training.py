"""Measure the training environments beside those of other tools, and the other tools for an author's own bot."""

import os
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

import arena
import arena.rl
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.view import DIALECT, since_the_last_deal
from arena.sdk import imagine
from bench import rivals
from bench.measuring import CORES, ROOT, format_samples, print_figure

_SECONDS = 1.0


def environments(folder: Path, repeats: int) -> None:
    one_core = {
        "vector_env, 4 players": vector_steps_per_second,
        "vector_env, 2 players": partial(vector_steps_per_second, players=2),
        "vector_env, 8 players": partial(vector_steps_per_second, players=8),
        "vector_env, with memory": partial(vector_steps_per_second, memory=True),
        "vector_env, 64 games": partial(vector_steps_per_second, games=64),
        "vector_env, against heuristic": partial(vector_steps_per_second, opponents="builtin:heuristic"),
        "vector_env, against expert": partial(vector_steps_per_second, opponents="builtin:expert"),
        "the PettingZoo environment": _pettingzoo_steps_per_second,
        "OpenSpiel's dou_dizhu": partial(rivals.open_spiel_steps_per_second, "dou_dizhu", _SECONDS),
        "OpenSpiel's crazy_eights": partial(rivals.open_spiel_steps_per_second, "crazy_eights", _SECONDS),
        "RLCard's doudizhu": partial(rivals.rlcard_steps_per_second, "doudizhu", _SECONDS),
        "RLCard's uno": partial(rivals.rlcard_steps_per_second, "uno", _SECONDS),
    }
    for name, measure in one_core.items():
        print_figure(f"{name}, one core: steps/s", format_samples([_on_cores(1, measure) for _ in range(repeats)]))
    for games in (1024, 4096, 16384):
        measure = partial(vector_steps_per_second, games=games)
        one, two = np.array([[_on_cores(count, measure) for count in (1, 2)] for _ in range(repeats)]).T
        print_figure(f"vector_env, {games} games, two cores: steps/s", format_samples(two))
        print_figure(f"vector_env, {games} games, two cores against one", format_samples(two / one, 2))


def _on_cores(count: int, measure) -> float:
    os.sched_setaffinity(0, CORES[-count:])
    try:
        return measure()
    finally:
        os.sched_setaffinity(0, CORES)


def vector_steps_per_second(games: int = 1024, **options) -> float:
    """Time `step` under random play. The actions are chosen beforehand, in a first run with the same seed."""
    env = arena.rl.vector_env(games, **options)
    rng = np.random.default_rng(0)
    seen, _ = env.reset(seed=0)
    script = []
    for _ in range(min(2000, (20_000 if options.get("opponents") == "builtin:expert" else 1_000_000) // games)):
        rows, actions = np.nonzero(seen["action_mask"].view(bool))
        counts = np.bincount(rows)
        script.append(actions[counts.cumsum() - 1 - rng.integers(counts)])
        seen, *_ = env.step(script[-1])
    steps = seconds = 0
    while seconds < _SECONDS:
        env.reset(seed=0)
        started = time.perf_counter()
        for actions in script:
            env.step(actions)
        seconds += time.perf_counter() - started
        steps += games * len(script)
    env.close()
    return steps / seconds


def _pettingzoo_steps_per_second() -> float:
    env = arena.rl.env(4)
    rng = np.random.default_rng(0)
    steps = 0
    started = time.perf_counter()
    while time.perf_counter() < started + _SECONDS:
        env.reset()
        for _ in env.agent_iter():
            seen, _, is_over, _, _ = env.last()
            legal = np.flatnonzero(seen["action_mask"])
            env.step(None if is_over else legal[rng.integers(len(legal))])
            steps += not is_over
    return steps / (time.perf_counter() - started)


def example(folder: Path, repeats: int) -> None:
    started = time.perf_counter()
    command = [sys.executable, ROOT / "examples/train_policy.py", folder / "bot"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    print_figure("the training example: seconds", f"{time.perf_counter() - started:.0f}")
    print_figure("its last report, and its comparison", f"{lines[-3]}. {lines[-1]}")
    print_figure("it passes arena check", str(arena.check_bot(folder / "bot").passed))


def imagining(folder: Path, repeats: int) -> None:
    """Time `imagine` on the positions of random games, and count how many of the hidden cards it guesses."""
    for players in (2, 4, 8):
        positions = list(islice(_random_positions(players), 3000))
        for memory in (False, True):
            rng = Random(0)
            started = time.perf_counter()
            guesses = [imagine(view, rng, memory).hands for view, _ in positions]
            seconds = time.perf_counter() - started
            right = hidden = 0
            for (view, hands), guess in zip(positions, guesses, strict=True):
                for player in set(range(players)) - {view.you}:
                    right += (Counter(hands[player]) & Counter(guess[player])).total()
                    hidden += len(hands[player])
            figure = f"{1e6 * seconds / len(positions):.0f} µs, and {right / hidden:.0%} of the hidden cards"
            print_figure(f"imagine, {players} players, memory={memory}", figure)


def _random_positions(players: int):
    """Yield the view and the true hands at each decision of random games."""
    game, rng = Bouffon({}), Random(0)
    while True:
        state = game.start(players, rng.randbytes(16))
        while state.player is not None:
            if len(state.legal()) > 1:
                view = DIALECT.view(state.view(state.player))
                view.rules = state.rules
                view.round_events = since_the_last_deal(state.events_for(state.player, 0))
                yield view, state.hands[:]
            state.apply(rng.choice(state.legal()))
