"""Tune a small heuristic's weights by hill climbing, then confirm the gain on whole games with a fresh seed.

python examples/tune_weights.py --steps 40 --games 2000
"""

import argparse
from dataclasses import asdict, dataclass
from random import Random

import arena
from arena.sdk import Action, View

# These weights are only about cards, and a single round tests them at a fraction of a whole game's cost.
TUNING_RULES = {"max_rounds": 1}


@dataclass(frozen=True)
class Weighted:
    """A bot that takes the action with the best weighted sum. The defaults are a careless first guess."""

    cards: float = 1.0
    jokers: float = 0.0
    height: float = 0.5
    whole_set: float = 0.0

    def choose(self, view: View, legal: list[Action]) -> Action:
        if view.phase == "board":
            return max(legal, key=lambda swap: view.tokens[swap.target])
        plays = [action for action in legal if action.type == "play"]
        return max(plays, key=lambda play: self.appeal(view, play), default=legal[0])

    def appeal(self, view: View, play: Action) -> float:
        return (
            self.cards * play.size
            + self.jokers * play.jokers
            + self.height * play.value / view.rules.values
            + self.whole_set * (play.size - play.jokers == view.hand.count(play.value))
        )


def score(bot: Weighted, games: int, seed: int) -> float:
    """The mean place at a table with three greedy bots, from every seat in turn. Lower is better."""
    places = []
    for seat in range(4):
        table: list[object] = ["builtin:greedy"] * 3
        table.insert(seat, bot)
        rows = arena.play(table, games=games // 4, seed=seed, first_id=1 + seat * games, rules=TUNING_RULES)
        places += [row["places"][seat] for row in rows]
    return float(sum(places) / len(places))


def tune(steps: int, games: int, seed: int) -> Weighted:
    rng = Random(seed)
    best = Weighted()
    best_score = score(best, games, seed)
    for step in range(1, steps + 1):
        candidate = Weighted(**{name: round(rng.gauss(weight, 0.7), 2) for name, weight in asdict(best).items()})
        if (candidate_score := score(candidate, games, seed)) < best_score:
            best, best_score = candidate, candidate_score
            print(f"Step {step}: mean place {best_score:.2f} with {best}")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--games", type=int, default=2_000, help="one-round games for each step")
    parser.add_argument("--max-games", type=int, default=5_000, help="for the confirmation")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.games < 4:
        parser.error("--games must be 4 or more: one for each seat.")

    best = tune(options.steps, options.games, options.seed)
    # The best of many tries was partly lucky, so only a new seed gives an honest measure.
    result = arena.compare(best.choose, Weighted().choose, seats=4, max_games=options.max_games, seed=options.seed + 1)
    print(f"Against the first guess: {result.verdict}, scoring {result.score:.1%} in {result.games} fresh games")


if __name__ == "__main__":
    main()
