"""Build the rows of grades.csv, and list the problems that a person should look at.

The columns are public: see docs/reference/grading.md.
"""

from collections.abc import Sequence
from typing import Any

from arena.classroom.assessment import (
    BUILT_IN,
    EDITED,
    FORFEITS,
    IDENTICAL,
    IMPRECISE,
    LATE,
    NEVER_MET,
    TIME_UNKNOWN,
    UNCHANGED_KIT,
    Grade,
)
from arena.classroom.marks import Marks
from arena.common.document.nodes import parse_decimal
from arena.common.text import format_list
from arena.common.times import format_time
from arena.league.grading import Grading
from arena.results.versions import entry_file

Row = dict[str, Any]

BENCHMARK_COLUMNS = ("points", "ahead", "games", "share", "low", "high", "needed")
"""Each staff bot in `beat` has these columns, after its name and an underscore."""

_MAX_NAMES_SHOWN = 20
_FLAG_MESSAGES = {
    IMPRECISE: "Not yet as precise as `within` asks: {}. Run the league again, or raise `max_games`.",
    NEVER_MET: "Never met a bot in `beat`: {}. Run the league again, with more games or as a gauntlet.",
    UNCHANGED_KIT: "Sent the starter kit unchanged, and graded on it: {}.",
    BUILT_IN: "Their code calls on a built-in bot, and is graded as it plays: {}.",
    IDENTICAL: "Sent a program identical to another's, and so has the same points: {}. `arena similar` shows more.",
    FORFEITS: "Forfeited many games: {}. `arena logs` says why.",
    LATE: "Late: {}.",
    TIME_UNKNOWN: "No time of submission is known, so no penalty was taken: {}. Give the roster a `submitted` column.",
    EDITED: "Grades that were edited by hand, and are kept: {}. `overrides` in the league file would keep the reason.",
}


def make_grade_row(grade: Grade, grading: Grading) -> Row:
    """Return one student's row. The order in which the keys are first added is the order of the columns."""
    student = grade.match.student
    bot = grade.bot
    row: Row = {
        "id": student.id,
        "name": student.name,
        "team": student.team,
        "bot": grade.match.bot,
        "grade": final_value(grade),
        "status": grade.status,
        "within_luck": None,
        "note": " ".join(grade.notes) or None,
    }
    benchmark_columns = [f"{name}_{column}" for name in grading.beat for column in BENCHMARK_COLUMNS]
    row |= dict.fromkeys(["base", *benchmark_columns, "rank_bonus", "rank", "rank_best", "rank_worst", "faults"])
    if grade.marks:
        row |= _marks_columns(grade.marks, grade)
    receipt_time = bot.receipt.time if bot and bot.receipt else None
    time = grade.lateness.time if grade.lateness else receipt_time
    row |= {
        "entry": entry_file(bot) if bot else None,
        "version": bot.version if bot else None,
        "grade_low": grade.low,
        "grade_high": grade.high,
        "flags": "; ".join(grade.flags) or None,
        "matched_by": grade.match.matched_by or None,
        "submitted": format_time(time) if time else None,
        "late_penalty": grade.penalty or None,
        "override": grade.override.reason if grade.override else None,
        "computed": grade.value,
    }
    return {key: _round_cell(value) for key, value in row.items()}


def final_value(grade: Grade) -> float | str | None:
    """Return the grade to hand out: the teacher's edit if there is one, and otherwise the computed value.

    The result is text only if the teacher typed something other than a number. It is None if there is no grade.
    """
    if grade.manual_edit is None:
        return None if grade.value is None else round(grade.value, 4)
    number = parse_decimal(grade.manual_edit)
    if number is not None:
        return number
    return grade.manual_edit or None


def find_grade_problems(grades: Sequence[Grade], rows: Sequence[Row], grading: Grading, is_served: bool) -> list[str]:
    """Return a message for each group of grades that a person should look at.

    `is_served` is true for the final of a live competition, which is graded again on its server.
    """
    problems = []
    withheld_bots = [grade.bot for grade in grades if grade.bot and grade.value is None]
    blameless = [bot.name for bot in withheld_bots if bot.may_be_blameless and not bot.was_retired_by_staff]
    if blameless:
        next_step = "and grade again on the server" if is_served else "run the league with --update, and grade again"
        problems.append(
            "No grade, because this host or an open question may be why they could not play: "
            f"{', '.join(dict.fromkeys(blameless))}. Fix what each note says, {next_step}: "
            "the others' ranks may change too."
        )
    for flag, message in _FLAG_MESSAGES.items():
        flagged = [grade.match.student.label for grade in grades if flag in grade.flags]
        if flagged:
            problems.append(message.format(format_list(flagged, _MAX_NAMES_SHOWN)))
    within_luck_count = sum(row["within_luck"] not in (None, "", IMPRECISE) for row in rows)
    if within_luck_count:
        problems.append(
            f"Within luck of a threshold: {within_luck_count} of {len(rows)}. Raise games_per_bot to settle more, or "
            "give partial credit with `from`, `to` and `within`."
        )
    out_of_range = [grade.match.student.label for grade in grades if _is_out_of_range(grade, grading.max_points)]
    if out_of_range:
        problems.append(
            f"An override or an edit takes their grades outside 0 to {grading.max_points:g}, "
            f"which a gradebook may refuse: {format_list(out_of_range, _MAX_NAMES_SHOWN)}."
        )
    ungraded = [grade.match.student.label for grade in grades if final_value(grade) is None]
    if ungraded:
        problems.append(f"No grade yet, for the reason in each one's note: {format_list(ungraded, _MAX_NAMES_SHOWN)}.")
    return problems


def _is_out_of_range(grade: Grade, max_grade: float) -> bool:
    """Return whether an override or an edit has put the grade outside the range from 0 to `max_grade`."""
    value = final_value(grade)
    changed_by_teacher = bool(grade.override or grade.manual_edit)
    return changed_by_teacher and isinstance(value, int | float) and not 0 <= value <= round(max_grade, 4)


def _marks_columns(marks: Marks, grade: Grade) -> Row:
    rank = marks.rank
    row: Row = {"base": marks.base, "rank_bonus": marks.rank_bonus, "faults": marks.forfeits}
    row |= {"rank": rank.rank, "rank_best": rank.best, "rank_worst": rank.worst}
    for name, result in marks.results.items():
        needed = result.benchmark.share
        values = result.points, result.ahead, result.games, result.share, result.low, result.high, needed
        for column, value in zip(BENCHMARK_COLUMNS, values, strict=True):
            row[f"{name}_{column}"] = value
    within_luck = [name for name, result in marks.results.items() if result.is_within_luck and not marks.never_finished]
    if marks.rank_is_within_luck:
        within_luck.append("rank")
    if IMPRECISE in grade.flags:
        within_luck.append(IMPRECISE)
    return row | {"within_luck": "; ".join(within_luck)}


def _round_cell(value: object) -> object:
    """Round a float to four decimals, and turn it into an int if it is whole. Leave other values unchanged."""
    if not isinstance(value, float):
        return value
    rounded = round(value, 4)
    return int(rounded) if rounded.is_integer() else rounded
