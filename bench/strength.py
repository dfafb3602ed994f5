"""Measure the strengths of the built-in bots, with a fixed number of games for each pair, and the expert's speed."""

import json
from math import sqrt
from pathlib import Path
from statistics import mean, stdev

from multiprocess import Pool
from threadpoolctl import threadpool_limits

import arena
from arena.league.schedule.tables import Table
from arena.results.store.reader import StoreReader
from bench.measuring import print_figure

OTHER_RULES = [
    {"board": {"star": 12}},
    {"board": {"star": 30, "squares": {4: "swap", 9: {"green": 20}, 15: "back", 21: "swap", 28: {"purple": 17}}}},
    {"board": {"star": 120}},
    {"max_rounds": 5},
    {"must_beat": False},
    {"trick": "until_all_pass"},
    {"returned_cards": "bottom"},
    {"hand_size": 3},
    {"hand_size": 7},
    {"deck": {"copies": 4, "jokers": 0}},
]


def score(new: str, old: str, seats: int, games: int, rules: dict | None = None) -> str:
    """Return how often `new` finishes ahead of `old`, and the 95% margin of that share. They take alternate seats."""
    table = Table(1, ((new, old) * seats)[:seats], games // seats)
    scores = []
    for game_id, lineup in enumerate(table.lineups(), 1):
        sides = [table.bots[bot] for bot in lineup]
        [game] = arena.play([f"builtin:{side}" for side in sides], seed=2026, first_id=game_id, rules=rules)
        places = {new: [], old: []}
        for side, place in zip(sides, game["places"], strict=True):
            places[side].append(place)
        scores.append(mean(new_place < old_place for new_place in places[new] for old_place in places[old]))
    return f"{mean(scores):.1%} ± {1.96 * stdev(scores) / sqrt(len(scores)):.1%} in {len(scores)} games"


def _print_scores(pairings: list[tuple]) -> None:
    with threadpool_limits(1), Pool() as pool:
        figures = pool.imap(lambda pairing: score(*pairing), pairings)
        for (new, old, seats, _, *rules), figure in zip(pairings, figures, strict=True):
            print_figure(f"{new} against {old}, {seats} seats {''.join(map(json.dumps, rules))} ", figure)


def built_in_bots(folder: Path, repeats: int) -> None:
    pairs = [("greedy", "random", 4000), ("heuristic", "greedy", 4000), ("search", "heuristic", 240)]
    _print_scores(
        [(new, old, seats, games if seats == 2 else games // 2) for new, old, games in pairs for seats in (2, 4, 8)]
    )


def expert(folder: Path, repeats: int) -> None:
    _print_scores([("expert", "heuristic", seats, 2000 if seats in (2, 4) else 400) for seats in range(2, 9)])
    _print_scores([("expert", "search", seats, 120 if seats == 2 else 64) for seats in range(2, 9)])


def expert_under_other_rules(folder: Path, repeats: int) -> None:
    _print_scores([("expert", "heuristic", seats, 400 // seats, rules) for rules in OTHER_RULES for seats in (2, 4)])


def expert_move_time(folder: Path, repeats: int) -> None:
    """Play sandboxed leagues with a limit of 50 ms a move and no time bank, on the default board and on another."""
    for seats, rules in [(2, {}), (4, {}), (8, {}), (4, OTHER_RULES[1])]:
        league = {
            "bots": ["builtin:expert", *["builtin:heuristic"] * (seats - 1)],
            "seats": seats,
            "games_per_bot": 200,
            "limits": {"move": "50ms"},
            "rules": rules,
        }
        results = arena.run(league, folder / f"{seats}-{len(rules)}")
        store = StoreReader(results.folder)
        [times] = (store.move_times()[bot.version] for bot in store.playing() if bot.name == "expert")
        faults = sum(len(game.faults) for game in store.games())
        print_figure(
            f"expert's move, {seats} seats, {'another' if rules else 'default'} board: ms",
            f"mean {1000 * times.seconds / times.moves:.2f}, slowest {1000 * times.slowest:.1f}, "
            f"{times.moves:,} moves, {faults} faults",
        )
