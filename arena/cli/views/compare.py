"""Print the results of `arena compare`."""

from dataclasses import asdict
from pathlib import Path

from arena import Comparison
from arena.cli.terminal import print_json, print_lines, shell_quote
from arena.workbench.compare.result import round_interval


def show_comparison(result: Comparison, output_format: str, folder: Path | None, interrupted: bool) -> None:
    if output_format == "json":
        print_json(asdict(result))
        return
    explanations = {
        "better": f"{result.new} is better than {result.old}.",
        "worse": f"{result.new} is worse than {result.old}.",
        "equal": f"the score is within {100 * result.margin:g} points of 50%.",
        "undecided": "the games so far cannot tell." if interrupted else "these games cannot tell. Raise --max-games.",
    }
    sizes = ", ".join(str(size["seats"]) for size in result.by_seats)
    print_lines(
        f"verdict  {result.verdict}: {explanations[result.verdict]}",
        f"score    {_format_score(result.score, result.interval)}: how often {result.new} finished ahead",
    )
    if len(result.by_seats) > 1:
        for size in result.by_seats:
            print_lines(f"         {_format_score(size['score'], size['interval'])} at {size['seats']} seats")
    print_lines(
        f"luck     left in: {result.luck_left_in}" if result.luck_left_in else "luck     taken out of the score"
    )
    print_lines(f"games    {result.games:,} at {sizes} seats (--seed {result.seed} repeats them)")
    if any(result.faults.values()):
        print_lines(
            f"faults   {result.new} {result.faults['new']}, {result.old} {result.faults['old']}; they count as losses"
        )
    if folder:
        hint = "; the same command goes on from there" if interrupted else ", for `arena logs`, `replay` and `report`"
        print_lines(f"results  {shell_quote(folder)}{hint}")


def format_interval(interval: tuple[float, float]) -> str:
    low, high = round_interval(interval, 3)
    return f"95% interval {low:.1%} to {high:.1%}"


def _format_score(score: float, interval: tuple[float, float]) -> str:
    return f"{score:.1%} ({format_interval(interval)})"
