"""Tune the four weights of weighted.cpp from a poor first guess, then see how the result does against its opponent.

python examples/tune_weights.py results/weights --max-games 8000
"""

import argparse
from pathlib import Path

import arena

BOT, OPPONENT = Path(__file__).with_name("weighted.cpp"), "builtin:greedy"
FIRST_GUESS = {"CARDS": -1.0, "JOKERS": 2.0, "HEIGHT": 2.0, "WHOLE_SET": -1.0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the tuning is kept, so that it can go on")
    parser.add_argument("--max-games", type=int, default=8_000)
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()

    ranges = {name: (start, -5, 5) for name, start in FIRST_GUESS.items()}
    tuning = arena.tune(BOT, ranges, OPPONENT, max_games=options.max_games, seed=options.seed, out=options.folder)
    print(f"Against the first guess: {tuning.verdict}, with {tuning.best}")

    # The verdict only compares the result with the first guess, so the opponent needs another comparison.
    if tuning.verdict == "better":
        result = arena.compare({"path": BOT, "env": tuning.env}, OPPONENT, max_games=options.max_games // 8)
        print(f"Against {OPPONENT}: {result.verdict}, scoring {result.score:.1%} in {result.games} games")


if __name__ == "__main__":
    main()
