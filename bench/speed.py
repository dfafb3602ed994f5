"""Measure throughput and start-up. Each measurement alternates with the one that it is compared to."""

import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import arena
from arena.games.bouffon.game import Bouffon
from bench import floor, rivals
from bench.measuring import (
    ARENA,
    C_BOT,
    CORES,
    PYTHON_BOT,
    ROOT,
    format_samples,
    print_figure,
    run_league,
    time_command,
)

_GAMES = {2: 768, 4: 768, 8: 256}


def referee(folder: Path, repeats: int) -> None:
    subprocess.run(["cc", "-O2", "-o", folder / "instant", C_BOT], check=True)
    languages = {"C": (C_BOT, [str(folder / "instant")]), "Python": (PYTHON_BOT, [sys.executable, str(PYTHON_BOT)])}
    for language, (bot, command) in languages.items():
        for seats, games in _GAMES.items():
            message = floor.typical_turn(seats)
            floors, decisions, rates = [], [], []
            for _ in range(repeats):
                floors.append(floor.round_trips_per_second(command, message))
                run = run_league(folder / "out", bot, seats, seats, games * (2 if language == "C" else 1), CORES[-1:])
                decisions.append(run.decisions / run.timed.seconds)
                rates.append(run.games / run.timed.seconds)
            title = f"{language} bots, {seats} seats, one core"
            print_figure(f"{title}: games/s", format_samples(rates))
            print_figure(f"{title}: decisions/s", format_samples(decisions))
            print_figure(f"{title}: floor, {len(message)}-byte turn", format_samples(floors))
            print_figure(
                f"{title}: share of the floor",
                format_samples([d / f for d, f in zip(decisions, floors, strict=True)], 2),
            )
            if language == "Python" and seats <= rivals.PSYLEAGUE_MAX_SEATS:
                psyleague_rates = [
                    rivals.psyleague_games_per_second(folder / f"psy{seats}-{n}", seats, 30) for n in range(repeats)
                ]
                print_figure(f"{title}: psyleague games/s", format_samples(psyleague_rates, 1))
                print_figure(
                    f"{title}: times psyleague",
                    format_samples([a / b for a, b in zip(rates, psyleague_rates, strict=True)], 1),
                )


def workers(folder: Path, repeats: int) -> None:
    ratios = []
    for _ in range(repeats):
        one, two = (run_league(folder / "out", C_BOT, 4, 4, 3840, CORES[-2:], "--workers", n) for n in (1, 2))
        ratios.append(one.timed.seconds / two.timed.seconds)
    print_figure("two workers against one, C bots, 4 seats", format_samples(ratios, 2))


def in_process(folder: Path, repeats: int) -> None:
    print_figure(
        "random play on the rules, 4 seats: actions/s",
        format_samples([_rules_actions_per_second() for _ in range(repeats)]),
    )
    print_figure(
        "random play by arena.play, 4 seats: actions/s",
        format_samples([_play_actions_per_second() for _ in range(repeats)]),
    )
    print_figure(
        "RLCard's Uno, 4 players: actions/s",
        format_samples([rivals.rlcard_uno_actions_per_second(500) for _ in range(repeats)]),
    )


def _rules_actions_per_second() -> float:
    game = Bouffon({})
    rng = Random(0)
    actions = 0
    started = time.perf_counter()
    for _ in range(500):
        state = game.start(4, rng.randbytes(32))
        while state.player is not None:
            state.apply(rng.choice(state.legal()))
            actions += 1
    return actions / (time.perf_counter() - started)


def _play_actions_per_second() -> float:
    bots = ["builtin:random"] * 4
    kinds = Counter(
        event["type"] for game in arena.play(bots, games=300, seed=0, events=True) for event in game["events"]
    )
    started = time.perf_counter()
    list(arena.play(bots, games=300, seed=0))
    return sum(kinds[kind] for kind in ("play", "pass", "draw", "swap")) / (time.perf_counter() - started)


def start_up(folder: Path, repeats: int) -> None:
    print_figure(
        "arena --help: ms", format_samples([1000 * time_command([ARENA, "--help"]).seconds for _ in range(5 * repeats)])
    )
    bots = {
        "C bot, no sandbox": (C_BOT, False),
        "C bot": (C_BOT, True),
        "bare Python bot": (PYTHON_BOT, True),
        "SDK bot": (ROOT / "bots/cautious", True),
    }
    for name, (bot, sandbox) in bots.items():
        launches = [sys.executable, "-m", "bench.launches", str(bot), "on" if sandbox else "off", str(20 * repeats)]
        times = subprocess.run(launches, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
        print_figure(f"launch to ready, {name}: ms", format_samples([*map(float, times)], 1))
