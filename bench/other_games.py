"""Measure arena on other games. Usage: python -m bench.other_games [catalogue] [coverage] [paired_deals]"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pyspiel

import arena
from arena.games.registry import find_game

EXACT_CASES = {
    "tic_tac_toe": {},
    "liars_dice": {"dice_sides": 4},
    "goofspiel": {"num_cards": 4},
    "phantom_ttt": {},
    "nim": {"pile_sizes": "1;2;4"},
}
"""These games are small enough for OpenSpiel to compute exactly. Each returns 1 for a win and -1 for a loss."""

_COVERAGE_RUNS = 200
_KEEP_ABOVE = """
import os
from arena.sdk import run
run(lambda view, legal: int(view.card <= int(os.environ["LIMIT"])), reusable=True)
"""
_RARE_SLIP = """
import os
from arena.sdk import run
run(lambda view, legal: view.rng.choice(legal) if view.rng.random() < float(os.environ["SLIP"]) else 0, reusable=True)
"""


def first_action(view, legal):
    return 0


def exact_score(name: str, rules: dict) -> float:
    """Return the exact score of `first_action` against a random player, as OpenSpiel computes it."""
    game = pyspiel.load_game(name, rules)
    first = pyspiel.PreferredActionPolicy(list(range(game.num_distinct_actions())))
    returns = [
        pyspiel.expected_returns(game.new_initial_state(), policies, -1, False)[seat]
        for seat, policies in enumerate([[first, pyspiel.UniformPolicy()], [pyspiel.UniformPolicy(), first]])
    ]
    return (1 + sum(returns) / 2) / 2


def measure(name: str, rules: dict, games: int, seed: int) -> arena.Comparison:
    league = {"game": f"openspiel:{name}", "rules": rules, "bots": ["builtin:random"]}
    return arena.compare(first_action, "builtin:random", league=league, games=games, seed=seed)


def catalogue() -> None:
    """Run `check-game` on every game of OpenSpiel, and print those that pass and those that are refused."""
    outcomes = defaultdict(list)
    for name in sorted(pyspiel.registered_names()):
        try:
            arena.check_game(f"openspiel:{name}")
        except arena.GameError as error:
            outcomes[f"FAILED: {error}"].append(name)
        except arena.InputError as error:
            outcomes[str(error).replace(name, "X", 1)].append(name)
        else:
            game = find_game(f"openspiel:{name}").load()
            outcomes["passed" if game.bot_obstacle("mcts") else "passed, and has builtin:mcts"].append(name)
    for outcome, names in outcomes.items():
        print(f"{outcome} ({len(names)}): {', '.join(names)}\n")


def coverage() -> None:
    """Print how often a comparison's 95% interval holds the exact score."""
    for name, rules in EXACT_CASES.items():
        exact = exact_score(name, rules)
        results = [measure(name, rules, games=200, seed=seed) for seed in range(_COVERAGE_RUNS)]
        covered = sum(result.interval[0] <= exact <= result.interval[1] for result in results)
        mean = sum(result.score for result in results) / len(results)
        print(f"{name}: exact {exact:.4f}, measured {mean:.4f}, covered in {covered} of {len(results)}")


def paired_deals() -> None:
    """Print how many games a score needs with and without paired deals, and whether the trial kept them."""
    guide = (Path(__file__).parent.parent / "docs/guides/games.md").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "high_card.py").write_text(guide.split("```python\n")[1].partition("```")[0])
        (folder / "keep.py").write_text(_KEEP_ABOVE)
        (folder / "slip.py").write_text(_RARE_SLIP)
        keep = [{"path": str(folder / "keep.py"), "env": {"LIMIT": limit}} for limit in (10, 6)]
        slip = [{"path": str(folder / "slip.py"), "env": {"SLIP": share}} for share in (0.05, 0.1)]
        for game, bots in [(str(folder / "high_card.py"), keep), ("liars_dice", slip), ("openspiel:backgammon", slip)]:
            paired, raw = (arena.compare(*bots, game=game, within="2%", seed=1, raw=raw) for raw in (False, True))
            print(f"{Path(game).stem}: {paired.games:,} games, {paired.paired_games:,} paired; --raw {raw.games:,}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (catalogue, coverage, paired_deals)}
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
