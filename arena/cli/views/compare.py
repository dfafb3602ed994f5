"""What `arena compare` prints."""

from dataclasses import asdict
from pathlib import Path

from arena import Comparison
from arena.cli.terminal import print_json, say, shell_word


def show_comparison(result: Comparison, style: str, folder: Path | None, interrupted: bool) -> None:
    if style == "json":
        print_json(asdict(result))
        return
    meaning = {
        "better": f"{result.new} is better than {result.old}.",
        "worse": f"{result.new} is worse than {result.old}.",
        "equal": f"the score is within {100 * result.margin:g} points of 50%.",
        "undecided": "the games so far cannot tell." if interrupted else "these games cannot tell. Raise --max-games.",
    }
    sizes = ", ".join(str(size["seats"]) for size in result.by_seats)
    say(
        f"verdict  {result.verdict}: {meaning[result.verdict]}",
        f"score    {_score(result.score, result.interval)}: how often {result.new} finished ahead",
    )
    if len(result.by_seats) > 1:
        say(
            *(
                f"         {_score(size['score'], size['interval'])} at {size['seats']} seats"
                for size in result.by_seats
            )
        )
    say(f"luck     left in: {result.luck_left_in}" if result.luck_left_in else "luck     taken out of the score")
    say(f"games    {result.games:,} at {sizes} seats (--seed {result.seed} repeats them)")
    if any(result.faults.values()):
        say(f"faults   {result.new} {result.faults['new']}, {result.old} {result.faults['old']}; they count as losses")
    if folder:
        use = "; the same command goes on from there" if interrupted else ", for `arena logs`, `replay` and `report`"
        say(f"results  {shell_word(folder)}{use}")


def _score(score: float, interval: tuple[float, float]) -> str:
    return f"{score:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"
