"""Measure what taking luck out gains on real games, and what it costs. Usage: python -m bench.luck [PART...]"""

import json
import re
import runpy
from collections import Counter
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from arena.common.limits import Limits
from arena.common.seeds import GameSeeds
from arena.games.bouffon.bots import heuristic
from arena.games.registry import find_game
from arena.league.schedule.tables import Table, max_rotations
from arena.referee.faults import BotFault
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat
from arena.referee.luck import measure_luck
from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.scores import compute_scores
from arena.results.ratings.tally import build_outcomes, tally_games
from arena.results.ratings.verdicts import Sample, SequentialTest
from arena.results.store.records import StoredGame
from bench.measuring import ARENA, CORES, PYTHON_BOT, ROOT, format_samples, print_figure, run_parts, time_command
from bench.strength import OTHER_RULES
from bench.strong_bots import TRAINERS

_SECRET = 2026
_NEAR_COPY = """
from arena.games.bouffon.bots import heuristic
from arena.sdk import run

def choose(view, legal):
    return view.rng.choice(legal) if view.rng.random() < {slips} else heuristic.choose(view, legal)

if __name__ == "__main__":
    run(choose)
"""


def near_copy(view, legal):
    return view.rng.choice(legal) if view.rng.random() < 0.02 else heuristic.choose(view, legal)


_STRATEGIES = {
    "near copy": near_copy,
    "quitter": heuristic.choose,
    "exploiter": heuristic.choose,
    "crasher": "builtin:expert",
    "first_legal": lambda view, legal: legal[0],
}


class _Quitter(CallableSeat):
    """This player forfeits when it is dealt a poor hand."""

    def turn(self, view, events, legal):
        if len(view["hand"]) == 5 and max(view["hand"]) < 5:
            raise BotFault("crash", "")
        return super().turn(view, events, legal)


class _Crasher(CallableSeat):
    """This player forfeits about a third of its games, whatever its cards are."""

    _rng = Random(0)

    def turn(self, view, events, legal):
        if self._rng.random() < 0.004:
            raise BotFault("crash", "")
        return super().turn(view, events, legal)


class _Exploiter(CallableSeat):
    """This player cheats to look unlucky. It is shown its luck in each round, and forfeits when that is low.

    It also plays at random in the first rounds, so that the model assumes that it is weak.
    """

    def watch(self, state):
        self._state, self._round = state, 0

    def turn(self, view, events, legal):
        if view["round"] > self._round:
            self._round, seats = view["round"], len(view["tokens"])
            [luck] = self._game.luck_model().measure([self._state.events], seats, b"", self._round)
            if luck[view["you"]] < -0.15:
                raise BotFault("crash", "")
        return len(self._state.events) % len(legal) if view["round"] <= 3 else super().turn(view, events, legal)


@cache
def _strategy(name: str):
    if name in TRAINERS:
        return TRAINERS[name]()
    if name == "tutorial":
        page = (ROOT / "docs/tutorials/tutorial.md").read_text()
        first_example = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
        namespace = {}
        exec(first_example, namespace)
        return namespace["choose"]
    if name in _STRATEGIES:
        return _STRATEGIES[name]
    files = {"kit": "arena/kits/bouffon/python/strategy.py", "cautious": "bots/cautious/main.py"}
    path = ROOT / files.get(name, f"bots/{name}.py")
    if path.exists():
        namespace = runpy.run_path(str(path))
        return namespace.get("choose") or namespace["Watcher"]
    return f"builtin:{name}"


def play(first: str, second: str, seats: int, games: int, rules: dict | None = None) -> list[StoredGame]:
    """Play games in this process, at the tables of a comparison. The two versions are called "a" and "b"."""
    sides, rotations = (("a", "b") * seats)[:seats], max_rotations(seats)
    tables = [Table(first_game, sides, rotations) for first_game in range(1, games + 1, rotations * seats)]
    return play_tables(tables, {"a": first, "b": second}, rules)


def play_tables(tables: list[Table], bots: dict[str, str], rules: dict | None = None) -> list[StoredGame]:
    """Play tables of one size in this process. `bots` gives the name of the bot for each version."""
    game, played = find_game("bouffon", rules).load(), []
    model, seats = game.luck_model(), len(tables[0].bots)
    weights = model.fit(seats, lambda: None) if model.fitting_steps(seats) else b""
    for table in tables:
        players = [_make_player(bots[version], game) for version in table.bots]
        watch = partial(_show_to_exploiters, players)
        lineups = list(enumerate(table.lineups(), table.first_game))
        results = [
            play_game(game, [players[seat] for seat in lineup], GameSeeds(_SECRET, id_), watch)
            for id_, lineup in lineups
        ]
        luck = measure_luck(
            game, weights, [(result.events, result.faults) for result in results], seats, _SECRET, table.first_game
        )
        for (game_id, lineup), result, game_luck in zip(lineups, results, luck, strict=True):
            versions = [table.bots[seat] for seat in lineup]
            played.append(
                StoredGame(game_id, table.first_game, versions, versions, result.places, result.faults, game_luck)
            )
    return played


def _make_player(name: str, game) -> CallableSeat:
    kinds = {"quitter": _Quitter, "exploiter": _Exploiter, "crasher": _Crasher}
    return kinds.get(name, CallableSeat)(_strategy(name), game, Limits())


def _show_to_exploiters(players: list[CallableSeat], state) -> None:
    for player in players:
        if isinstance(player, _Exploiter):
            player.watch(state)


def outcomes_of(games: list[StoredGame]) -> Outcomes:
    return build_outcomes(
        [tally_games(games)], {version: version for game in games for version in sorted(game.versions)}
    )


def variance_cut(games: list[StoredGame]) -> float:
    """Return by what factor the variance of a bot's results falls when luck is taken out as in the standings."""
    outcomes = outcomes_of(games)
    [block], [without_luck] = outcomes.blocks, results_without_luck(outcomes)
    raw, cleaned = (
        sum(results[block.bots == bot].var() for bot in (0, 1)) for results in (block.results, without_luck)
    )
    return float(raw / cleaned)


def mean_luck(games: list[StoredGame]) -> tuple[float, float]:
    """Return the mean luck of the first bot, and its 95% margin."""
    luck = []
    for game in games:
        luck.append(np.mean([value for side, value in zip(game.versions, game.luck, strict=True) if side == "a"]))
    return float(np.mean(luck)), float(1.96 * np.std(luck) / len(luck) ** 0.5)


def _report_pairing(pair: tuple[str, str], seats: int, games: int, rules: dict | None = None) -> None:
    played = play(*pair, seats, games, rules)
    changed_rules = f"; {json.dumps(rules)}" if rules else ""
    title = f"{', '.join(pair)}; {seats} seats{changed_rules} "
    [block] = outcomes_of(played).blocks
    figures = block.results[block.bots == 0].mean(), variance_cut(played), *mean_luck(played)
    print_figure(title, "scores {:.1%}; variance cut {:.2f}; mean luck {:+.4f} ± {:.4f}".format(*figures))


def luck_of_simple_bots(folder: Path, repeats: int = 1) -> None:
    for seats, games in {2: 3000, 4: 1500, 8: 400}.items():
        for pair in [
            ("heuristic", "greedy"), ("heuristic", "near copy"), ("tutorial", "greedy"), ("planner", "heuristic"),
            ("planner", "watcher"), ("kit", "greedy"), ("cautious", "collector"), ("greedy", "random"),
            ("random", "random"), ("quitter", "greedy"),
        ]:  # fmt: skip
            _report_pairing(pair, seats, games)
    for seats, games in {3: 800, 5: 500, 6: 400, 7: 400}.items():
        _report_pairing(("heuristic", "greedy"), seats, games)


def luck_of_strong_bots(folder: Path, repeats: int = 1) -> None:
    with threadpool_limits(1):
        for seats, games in {2: 3000, 4: 1500}.items():
            _report_pairing(("small rival", "large rival"), seats, games)
            _report_pairing(("large rival", "expert"), seats, games // 2)
        _report_pairing(("trained policy", "small rival"), 2, 1500)
        _report_pairing(("trained policy", "trained policy"), 2, 1500)
        _report_pairing(("expert", "expert"), 8, 400)


def slow_bots(folder: Path) -> None:
    _report_pairing(("search", "heuristic"), 2, 300)
    _report_pairing(("exploiter", "greedy"), 2, 2000)


def other_rules(folder: Path) -> None:
    for rules in OTHER_RULES:
        for seats in (2, 4):
            _report_pairing(("heuristic", "greedy"), seats, 1600 // seats, rules)


def equal_bots(folder: Path) -> None:
    """Measure how often a comparison calls two copies of one bot different.

    It samples real rotations, and gives each to a random side, which makes the two bots exactly equal.
    """
    rng = Random(0)
    for seats in (2, 4, 8):
        outcomes = outcomes_of(play("heuristic", "heuristic", seats, 1600))
        [block], [results] = outcomes.blocks, results_without_luck(outcomes)
        leads = ((results - 0.5) * (block.bots == 0)).sum(axis=1) * (seats - 1) / (seats / 2) ** 2
        rotations = [*(0.5 + leads).reshape(-1, seats).tolist(), *(0.5 - leads).reshape(-1, seats).tolist()]
        verdicts = Counter[str]()
        for _ in range(2000):
            test = SequentialTest([sample := Sample()])
            while sample.games < 20_000 and test.verdict == "undecided":
                sample.add(rng.choice(rotations))
            verdicts[test.verdict] += 1
        print_figure(
            f"copies called different, {seats} seats", f"{(verdicts['better'] + verdicts['worse']) / 2000:.1%}"
        )


def forecasts(folder: Path) -> None:
    """Measure how far the scores from a gauntlet are from those of a round robin between the same bots."""
    names = ["random", "greedy", "heuristic", "planner", "watcher", "kit", "cautious", "collector", "high_roller"]
    games = []
    for pair in combinations(names, 2):
        for game in play(*pair, 2, 800):
            versions = [pair[0] if side == "a" else pair[1] for side in game.versions]
            id_offset = len(games) - game.id + 1
            games.append(
                StoredGame(game.id + id_offset, game.table + id_offset, versions, [], game.places, [], game.luck)
            )

    def scores_in(selected_games: list[StoredGame]):
        return compute_scores(
            build_outcomes([tally_games(selected_games)], dict(zip(names, names, strict=True)))
        ).values

    for staff in [{"greedy"}, {"heuristic"}, {"random", "greedy"}, {"random", "greedy", "heuristic"}]:
        errors = scores_in([game for game in games if len(staff & set(game.versions)) == 1]) - scores_in(games)
        print_figure(
            f"a gauntlet against {', '.join(sorted(staff))}", f"root mean square {np.mean(errors**2) ** 0.5:.3f}"
        )


def time_to_a_verdict(folder: Path) -> None:
    """Time whole `arena compare` commands, with their workers and bots. The time varies greatly from seed to seed."""
    bot = folder / "near_copy.py"
    bot.write_text(_NEAR_COPY.format(slips=0.1))
    totals = {}
    for flags in ([], ["--raw"]):
        command = [ARENA, "compare", "builtin:heuristic", bot, *flags, "--workers", 1, "--seed"]
        seconds = [time_command([*command, seed]).cpu_seconds for seed in range(12)]
        totals[bool(flags)] = sum(seconds)
        print_figure(f"processor seconds to a verdict {' '.join(flags)}", format_samples(seconds, 1))
    print_figure("in all, as a share of --raw's", f"{totals[False] / totals[True]:.2f}")


def cost(folder: Path) -> None:
    for bots, seats, games in [(2, 2, 384), (4, 4, 256), (8, 8, 128), (24, 4, 192)]:
        ratios = []
        for _ in range(3):
            seconds = []
            for luck in ("auto", "off"):
                league = {"bots": [str(PYTHON_BOT)] * bots, "seats": seats, "games_per_bot": games * seats // bots}
                (folder / "league.yaml").write_text(json.dumps(league | {"luck": luck, "seed": _SECRET}))
                command = [ARENA, "run", folder / "league.yaml", "--out", folder / "out", "--fresh"]
                seconds.append(time_command(command, CORES[-1:]).seconds)
            ratios.append(seconds[0] / seconds[1])
        print_figure(f"time added: {bots} instant Python bots, {seats} seats", f"{median(ratios) - 1:.0%}")


PARTS = {
    part.__name__: part
    for part in (
        luck_of_simple_bots, luck_of_strong_bots, slow_bots, other_rules, equal_bots, forecasts, time_to_a_verdict, cost
    )
}  # fmt: skip

if __name__ == "__main__":
    run_parts(PARTS)
