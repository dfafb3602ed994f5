"""What taking luck out gains on real games, and what it costs. Usage: python -m bench.luck [PART...]"""

import json
import re
import runpy
import sys
import tempfile
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median

import numpy as np

from arena.common.limits import Limits
from arena.games.bouffon.bots import heuristic
from arena.games.registry import find_game
from arena.league.schedule.tables import Table, most_rotations
from arena.referee.faults import BotFault
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat
from arena.referee.luck import measure_luck
from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.scores import score
from arena.results.ratings.sequential import Sample, SequentialTest
from arena.results.ratings.tally import outcomes_in, tally_of
from arena.results.store.records import StoredGame
from bench.measuring import ARENA, CORES, PYTHON_BOT, ROOT, report, spread, timed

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


class _Quitter(CallableSeat):
    """It forfeits when it is dealt a poor hand."""

    def turn(self, view, events, legal):
        if len(view["hand"]) == 5 and max(view["hand"]) < 5:
            raise BotFault("crash", "")
        return super().turn(view, events, legal)


class _Exploiter(CallableSeat):
    """It cheats to look unlucky: it is shown its luck at each round, and forfeits when that is low.

    It also plays at random at first, so that the model takes it for a weak player.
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
    if name == "tutorial":
        page = (ROOT / "docs/tutorials/tutorial.md").read_text()
        [code, *_], found = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
        exec(code, found)
        return found["choose"]
    files = {"kit": "arena/kits/python/strategy.py", "cautious": "bots/cautious/main.py"}
    if (path := ROOT / files.get(name, f"bots/{name}.py")).exists():
        found = runpy.run_path(str(path))
        return found.get("choose") or found["Watcher"]
    return {"near copy": near_copy, "quitter": heuristic.choose, "exploiter": heuristic.choose}.get(
        name, f"builtin:{name}"
    )


def play(first: str, second: str, seats: int, games: int, rules: dict | None = None) -> list[StoredGame]:
    """In this process, at tables as a comparison has them. The versions are "a" and "b"."""
    game, played = find_game("bouffon", rules).load(), []
    model = game.luck_model()
    weights = model.fit(seats, lambda: None) if model.fitting_steps(seats) else b""
    sides = (("a", "b") * seats)[:seats]
    names = [first if side == "a" else second for side in sides]
    kinds = {"quitter": _Quitter, "exploiter": _Exploiter}
    players = [kinds.get(name, CallableSeat)(_strategy(name), game, Limits()) for name in names]

    def watch(state):
        for player in players:
            if isinstance(player, _Exploiter):
                player.watch(state)

    while len(played) < games:
        table = Table(len(played) + 1, sides, most_rotations(seats))
        lineups = list(enumerate(table.lineups(), table.first_game))
        ends = [play_game(game, [players[seat] for seat in lineup], _SECRET, id_, watch) for id_, lineup in lineups]
        luck = measure_luck(game, weights, [(end.events, end.faults) for end in ends], seats, _SECRET, table.first_game)
        for (game_id, lineup), end, own in zip(lineups, ends, luck, strict=True):
            versions = [sides[seat] for seat in lineup]
            played.append(StoredGame(game_id, table.first_game, versions, versions, end.places, end.faults, own))
    return played


def outcomes_of(games: list[StoredGame]) -> Outcomes:
    return outcomes_in([tally_of(games)], {version: version for game in games for version in sorted(game.versions)})


def variance_cut(games: list[StoredGame]) -> float:
    """The variance of a player's result about its bot's mean, over the same with luck taken out as standings do."""
    outcomes = outcomes_of(games)
    [block], [without_luck] = outcomes.blocks, results_without_luck(outcomes)
    raw, cleaned = (
        sum(results[block.bots == bot].var() for bot in (0, 1)) for results in (block.results, without_luck)
    )
    return float(raw / cleaned)


def mean_luck(games: list[StoredGame]) -> tuple[float, float]:
    """Of the first bot, with its 95% margin."""
    luck = [np.mean([own for side, own in zip(game.versions, game.luck, strict=True) if side == "a"]) for game in games]
    return float(np.mean(luck)), float(1.96 * np.std(luck) / len(luck) ** 0.5)


def _report_pairing(pair: tuple[str, str], seats: int, games: int, rules: dict | None = None) -> None:
    played = play(*pair, seats, games, rules)
    title = f"{', '.join(pair)}; {seats} seats{f'; {json.dumps(rules)}' if rules else ''} "
    report(title, "variance cut {:.2f}; mean luck {:+.4f} ± {:.4f}".format(variance_cut(played), *mean_luck(played)))


def gains(folder: Path) -> None:
    for seats, games in {2: 3000, 4: 1500, 8: 400}.items():
        for pair in [
            ("heuristic", "greedy"), ("heuristic", "near copy"), ("tutorial", "greedy"), ("planner", "heuristic"),
            ("planner", "watcher"), ("kit", "greedy"), ("cautious", "collector"), ("greedy", "random"),
            ("random", "random"), ("quitter", "greedy"),
        ]:  # fmt: skip
            _report_pairing(pair, seats, games)
    for seats, games in {3: 800, 5: 500, 6: 400, 7: 400}.items():
        _report_pairing(("heuristic", "greedy"), seats, games)


def slow_bots(folder: Path) -> None:
    _report_pairing(("search", "heuristic"), 2, 300)
    _report_pairing(("exploiter", "greedy"), 2, 2000)


def other_rules(folder: Path) -> None:
    own_board = {"star": 30, "squares": {4: "swap", 9: {"green": 20}, 15: "back", 21: "swap", 28: {"purple": 17}}}
    for rules in [
        {"board": {"star": 12}}, {"board": own_board}, {"board": {"star": 120}}, {"max_rounds": 5},
        {"must_beat": False}, {"trick": "until_all_pass"}, {"returned_cards": "bottom"}, {"hand_size": 3},
        {"hand_size": 7}, {"deck": {"copies": 4, "jokers": 0}},
    ]:  # fmt: skip
        for seats in (2, 4):
            _report_pairing(("heuristic", "greedy"), seats, 1600 // seats, rules)


def equal_bots(folder: Path) -> None:
    """Comparisons drawn from real rotations between copies. Tossing for the sides makes them exactly equal."""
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
        report(f"copies called different, {seats} seats", f"{(verdicts['better'] + verdicts['worse']) / 2000:.1%}")


def forecasts(folder: Path) -> None:
    """How far scores from a gauntlet lie from those of a round robin between the same bots."""
    names = ["random", "greedy", "heuristic", "planner", "watcher", "kit", "cautious", "collector", "high_roller"]
    games = []
    for pair in combinations(names, 2):
        for game in play(*pair, 2, 800):
            versions, before = [pair[side == "b"] for side in game.versions], len(games) - game.id + 1
            games.append(StoredGame(game.id + before, game.table + before, versions, [], game.places, [], game.luck))

    def scores_in(some: list[StoredGame]):
        return score(outcomes_in([tally_of(some)], dict(zip(names, names, strict=True)))).values

    for staff in [{"greedy"}, {"heuristic"}, {"random", "greedy"}, {"random", "greedy", "heuristic"}]:
        errors = scores_in([game for game in games if len(staff & set(game.versions)) == 1]) - scores_in(games)
        report(f"a gauntlet against {', '.join(sorted(staff))}", f"root mean square {np.mean(errors**2) ** 0.5:.3f}")


def time_to_a_verdict(folder: Path) -> None:
    """Whole commands, with their workers and bots. Each seed is one comparison, and they vary much."""
    (bot := folder / "near_copy.py").write_text(_NEAR_COPY.format(slips=0.1))
    totals = {}
    for flags in ([], ["--raw"]):
        command = [ARENA, "compare", "builtin:heuristic", bot, *flags, "--workers", 1, "--seed"]
        seconds = [timed([*command, seed]).cpu_seconds for seed in range(12)]
        totals[bool(flags)] = sum(seconds)
        report(f"processor seconds to a verdict {' '.join(flags)}", spread(seconds, 1))
    report("in all, as a share of --raw's", f"{totals[False] / totals[True]:.2f}")


def cost(folder: Path) -> None:
    for bots, seats, games in [(2, 2, 384), (4, 4, 256), (8, 8, 128), (24, 4, 192)]:
        ratios = []
        for _ in range(3):
            seconds = []
            for luck in ("auto", "off"):
                league = {"bots": [str(PYTHON_BOT)] * bots, "seats": seats, "games_per_bot": games * seats // bots}
                (folder / "league.yaml").write_text(json.dumps(league | {"luck": luck, "seed": _SECRET}))
                command = [ARENA, "run", folder / "league.yaml", "--out", folder / "out", "--fresh"]
                seconds.append(timed(command, CORES[-1:]).seconds)
            ratios.append(seconds[0] / seconds[1])
        report(f"time added: {bots} instant Python bots, {seats} seats", f"{median(ratios) - 1:.0%}")


PARTS = {
    part.__name__: part for part in (gains, slow_bots, other_rules, equal_bots, forecasts, time_to_a_verdict, cost)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS.get(name, lambda _: sys.exit(f"The parts are: {', '.join(PARTS)}."))(Path(scratch))
