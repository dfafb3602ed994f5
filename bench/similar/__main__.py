"""Measure what `arena similar` finds, what it flags wrongly, and how long it takes.

Usage: python -m bench.similar [PART...]
"""

import argparse
import os
import platform
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import arena
from bench.measuring import ARENA, CORES, print_figure, time_command
from bench.similar.classes import ClassBot, labelled_class, large_class, write_class, written_bots

PARTS = ("tuning", "held_out", "held", "time")
LARGE_CLASS_SIZE = 200


def play_league(class_bots: list[ClassBot], folder: Path, seed: int, **keys: object) -> Path:
    write_class(class_bots, folder / "class")
    league = {"bots": [f"{folder}/class/*"], "seats": 4, "games_per_bot": 4, "seed": seed, "luck": "off"}
    results = arena.run(league | keys, folder / "results")
    if broken := [row["bot"] for row in results.versions() if row["status"] != "playing"]:
        sys.exit(f"These did not build or start: {', '.join(broken)}. `arena doctor` lists the toolchains.")
    return results.folder


def accuracy(part: str, folder: Path, seed: int) -> None:
    class_bots = {bot.name: bot for bot in labelled_class(part)}
    flags = arena.similar(play_league(list(class_bots.values()), folder, seed)).flags
    by_pair = {frozenset(flag.bots): flag for flag in flags}
    kinds = Counter(bot.kind for bot in class_bots.values())
    print(f"\n{part}, seed {seed}: {len(class_bots)} bots, {kinds.pop('independent')} of them independent")
    for kind, total in kinds.items():
        copies = {
            bot.name: by_pair.get(frozenset([bot.name, bot.source])) for bot in class_bots.values() if bot.kind == kind
        }
        flagged = [flag for flag in copies.values() if flag]
        in_code, in_play = sum(bool(flag.code) for flag in flagged), sum(bool(flag.play) for flag in flagged)
        missed = "".join(f"; missed {name}" for name, flag in copies.items() if not flag)
        print_figure(f"  {kind}", f"{len(flagged)} of {total} ({in_code} in code, {in_play} in play){missed}")

    def source_of(name: str) -> str:
        return class_bots[name].source if name in class_bots else name

    wrong = [flag for flag in flags if source_of(flag.bots[0]) != source_of(flag.bots[1])]
    unrelated = sum(one.source != other.source for one, other in combinations(class_bots.values(), 2))
    print_figure("  wrongly flagged", f"{sum(not flag.reference for flag in wrong)} of {unrelated:,} unrelated pairs")
    print_figure(
        "  wrongly flagged against a reference", f"{sum(flag.reference for flag in wrong)} of {len(class_bots)} bots"
    )
    for flag in wrong:
        print(f"    {' and '.join(flag.bots)}. {flag.why}")


def grades_held(folder: Path, seed: int) -> None:
    """Grade the independent bots of both parts as one class, and count the grades that a likeness holds."""
    class_bots = [bot for part in ("tuning", "held_out") for bot in written_bots(part) if bot.kind == "independent"]
    book = arena.grade(play_league(class_bots, folder, seed, grading={"base": 1}, seats=2))
    held = [question for question in book.questions if question["kind"] == "likeness"]
    print_figure("\nIndependent bots whose grade is held", f"{len(held)} of {len(class_bots)}")
    for question in held:
        print(f"    {question['name']}: {question['evidence']}")


def duration(folder: Path, seed: int) -> None:
    results = play_league(large_class(LARGE_CLASS_SIZE), folder, seed)
    print()
    for cache, label in ((folder / "cache", "builds in the cache"), (folder / "empty", "an empty cache")):
        os.environ["ARENA_CACHE"] = str(cache)
        measured = time_command([ARENA, "similar", results, "--format", "json"])
        print_figure(f"{LARGE_CLASS_SIZE} bots, {label}", f"{measured.seconds:.0f} s, {measured.peak_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=1, help="the league's, which decides the positions")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}")
    print(f"{platform.platform()}, {len(CORES)} cores, Python {platform.python_version()}")
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as name:
            os.environ["ARENA_CACHE"] = f"{name}/cache"
            if part == "time":
                duration(Path(name), arguments.seed)
            elif part == "held":
                grades_held(Path(name), arguments.seed)
            else:
                accuracy(part, Path(name), arguments.seed)


if __name__ == "__main__":
    main()
