"""Print the results of `arena compare`."""

from dataclasses import asdict
from pathlib import Path

from arena import Comparison
from arena.cli.terminal import print_json, print_lines, show_table
from arena.common.system.programs import quote_for_shell
from arena.workbench.compare.result import round_interval

_REPEATS_ADVICE = (
    "This game has no chance, and the bots always play in the same way, so more games would show nothing new.",
    "Add --openings 4, or `openings: 4` to the league file. Each game then starts with four random moves.",
)
_SUGGESTED_PRECISION = 0.02


def show_comparison(result: Comparison, output_format: str, folder: Path | None) -> None:
    if output_format == "json":
        print_json(asdict(result))
        return
    print_lines(f"verdict  {result.verdict}: {_explain_verdict(result)}")
    if not result.games:
        return
    _show_scores(result)
    print_lines(
        f"Elo      {'unknown' if result.repeats else _format_elo(result)}",
        f"luck     left in: {result.luck_left_in}" if result.luck_left_in else "luck     taken out of the score",
        f"games    {_describe_games(result)}",
    )
    if result.paired_games:
        print_lines(f"         In {result.paired_games:,} of them, the bots played the same deal from each seat.")
    faults = [(result.new, result.faults["new"]), (result.old, result.faults["old"])]
    faults += [(row["opponent"], row["faults"]) for row in result.by_opponent if row["faults"]]
    if any(count for _, count in faults):
        print_lines(f"faults   {', '.join(f'{name} {count:,}' for name, count in faults)}; they count as losses")
    if folder:
        can_continue = result.stopped_by in ("interrupt", "time")
        hint = "; run the same command to continue" if can_continue else ", for `arena logs`, `replay` and `report`"
        print_lines(f"results  {quote_for_shell(folder)}{hint}")
    if result.by_opponent:
        _show_opponents(result)
    if result.repeats:
        print_lines("", *_REPEATS_ADVICE)
    elif result.stopped_by == "verdict" and result.verdict != "equal":
        print_lines("", *_advise_on_size(result))


def _explain_verdict(result: Comparison) -> str:
    against_field = " against these opponents" if result.by_opponent else ""
    if result.verdict in ("better", "worse"):
        return f"{result.new} is {result.verdict} than {result.old}{against_field}."
    if result.verdict == "equal":
        return f"the score is within {100 * result.margin:g} points of 50%."
    if result.repeats:
        return "the bots only repeated the same games, which cannot show which is better."
    if result.stopped_by == "interrupt":
        return "the games so far cannot tell."
    if not result.games:
        return "no games were finished in that time. Raise --for."
    advice = {"within": "Lower --within.", "time": "Raise --for.", "games": "Raise --games or --max-games."}
    return f"these games cannot tell. {advice[result.stopped_by]}"


def _show_scores(result: Comparison) -> None:
    meaning = (
        f"50% plus half the lead of {result.new}" if result.by_opponent else f"how often {result.new} finished ahead"
    )
    print_lines(f"score    {_format_score(result.score, result.interval)}: {meaning}")
    if len(result.by_seats) > 1:
        for size in result.by_seats:
            print_lines(f"         {_format_score(size['score'], size['interval'])} at {size['seats']} seats")


def _show_opponents(result: Comparison) -> None:
    rows = []
    for row in result.by_opponent:
        low, lead, high = (200 * (score - 0.5) for score in (row["interval"][0], row["score"], row["interval"][1]))
        scores = f"{row['new_score']:.1%}", f"{row['old_score']:.1%}"
        rows.append([row["opponent"], *scores, f"{lead:+z.1f}", f"{low:+.1f} to {high:+.1f}"])
    print_lines("", "How often each finished ahead of an opponent:")
    show_table(["against", result.new, result.old, "lead", "95% interval"], rows, text_columns=["against"])


def _describe_games(result: Comparison) -> str:
    sizes = ", ".join(str(size["seats"]) for size in result.by_seats)
    repeats = f", of which only {result.distinct_games:,} differ" if result.distinct_games < result.games else ""
    same_games = f" --games {result.games}" if result.stopped_by == "time" else ""
    return f"{result.games:,} at {sizes} seats{repeats} (--seed {result.seed}{same_games} repeats them)"


def _advise_on_size(result: Comparison) -> list[str]:
    """Return the lines that say how to measure the gap, which a stop at the first verdict tends to overstate."""
    low, high = result.interval
    precision = _SUGGESTED_PRECISION if high - low > 4 * _SUGGESTED_PRECISION else _SUGGESTED_PRECISION / 4
    return [
        "It stopped as soon as it could tell, so the size of the gap is only rough.",
        f"To measure it, run the same command with --within {100 * precision:g}%.",
    ]


def _format_elo(result: Comparison) -> str:
    low, high = result.elo_interval
    if low is None and high is None:
        return "unknown, because the scores may be 0% or 100%"
    if low is None or high is None:
        interval = f"{high:+.1f} or less" if low is None else f"{low:+.1f} or more"
    else:
        interval = f"{low:+.1f} to {high:+.1f}"
    estimate = "too large to estimate" if result.elo is None else f"{result.elo:+z.1f}"
    return f"{estimate} (95% interval {interval})"


def format_interval(interval: tuple[float, float]) -> str:
    low, high = round_interval(interval, 3)
    return "no interval" if (low, high) == (0, 1) else f"95% interval {low:.1%} to {high:.1%}"


def _format_score(score: float, interval: tuple[float, float]) -> str:
    return f"{score:.1%} ({format_interval(interval)})"
