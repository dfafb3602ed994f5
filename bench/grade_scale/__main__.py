"""Grade a model-labelled class of forty under configs/classroom.yaml, and check the grades against a round robin.

Usage: python -m bench.grade_scale FOLDER

The games stay in FOLDER, so a second run goes on where the first one stopped.
"""

import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import arena
from arena.results.ratings.standings import Standings
from arena.results.ratings.surprises import find_surprises, totals_without_luck
from arena.results.store.reader import StoreReader
from bench.grade_scale import trained
from bench.measuring import ARENA, CORES, ROOT, print_figure, time_command
from bench.similar.classes import ClassBot, read_bots, write_class, written_bots

CLASS_SIZE = 40
ROUND_ROBIN_GAMES = 312
"""Each bot then plays eight games against each of the others."""


def write_submissions(folder: Path) -> None:
    """Write the labelled bots and the yardsticks, and fill the class with independent bots from `bench.similar`."""
    bots = read_bots(Path(__file__).with_name("class.txt"))
    tutorial = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorials/tutorial.md").read_text(), re.DOTALL)[0]
    yardsticks = {"kit": (ROOT / "arena/kits/bouffon/python/strategy.py").read_text(), "tutorial": tutorial}
    for name, module in (("greedy", "bots.greedy"), ("heuristic", "bots.heuristic"), ("expert", "expert.bot")):
        yardsticks[name] = f"from arena.games.bouffon.{module} import choose\n"
    bots += [ClassBot(f"{name}-yardstick", "strategy.py", text, name) for name, text in yardsticks.items()]
    others = [bot for bot in written_bots("held_out") if bot.kind == "independent"]
    bots += others[: CLASS_SIZE - len(bots) - len(trained.POLICY_BATCHES) - len(trained.SELF_PLAY_PASSES)]
    write_class(bots, folder)
    trained.write_policies(folder)
    trained.write_self_play_bots(folder)


def grade_class(folder: Path) -> dict[str, float]:
    shutil.copy(ROOT / "configs/classroom.yaml", folder)
    names = sorted(path.name for path in (folder / "submissions").iterdir())
    (folder / "roster.csv").write_text("\n".join(["id", *names, ""]))
    seconds = time_command([ARENA, "run", "classroom.yaml", "--out", "graded"], cwd=folder).seconds
    book = arena.grade(folder / "graded")
    held = {question["id"]: question["kind"] for question in book.questions}
    rows = sorted(book.rows, key=lambda row: row["computed"])
    for row in rows:
        games = sum(row[f"{name}_games"] for name in ("greedy", "heuristic", "expert"))
        interval = f"({row['grade_low']} to {row['grade_high']})"
        print_figure(row["id"], f"{row['computed']} {interval}, {games:,} games {held.get(row['id'], '')}")
    largest_step = max(higher["computed"] - lower["computed"] for lower, higher in pairwise(rows))
    print_figure("The largest step between two neighbours", f"{largest_step:.1f} points")
    print_figure(f"{len(rows)} bots on {len(CORES)} cores", f"{seconds / 60:.0f} min")
    return {row["bot"]: row["computed"] for row in rows}


def check_with_round_robin(folder: Path, grades: dict[str, float]) -> None:
    """Measure each bot's strength without the staff bots, by its score against the whole class."""
    league = {"bots": [f"{folder}/submissions/*"], "seats": 2, "games_per_bot": ROUND_ROBIN_GAMES, "rank_by": "score"}
    scores = {row["bot"]: row["score"] for row in arena.run(league, folder / "round-robin").standings()}
    ranks = [np.argsort(np.argsort([figures[name] for name in grades])) for figures in (grades, scores)]
    print_figure("Spearman's correlation of grade and score", f"{np.corrcoef(*ranks)[0, 1]:.2f}")
    outcomes = Standings(StoreReader(folder / "round-robin").snapshot()).outcomes
    surprises = find_surprises(*totals_without_luck(outcomes), range(len(outcomes.names)))
    print_figure("Pairs with unexplained results", str(len(surprises)))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).absolute()
    if not (folder / "submissions").exists():
        write_submissions(folder / "submissions")
    check_with_round_robin(folder, grade_class(folder))


if __name__ == "__main__":
    main()
