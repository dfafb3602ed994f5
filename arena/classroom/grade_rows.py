"""The rows of grades.csv, and what a person should look at. The columns are public: see docs/reference/grading.md."""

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
from arena.common.text import listing
from arena.common.times import show_time
from arena.league.grading import Grading
from arena.results.versions import entry_of

Row = dict[str, Any]

EVIDENCE = ("points", "ahead", "games", "share", "low", "high", "needed")

_NAMES_SHOWN = 20
_ON_FLAGS = {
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


def row_of(grade: Grade, grading: Grading) -> Row:
    student, marks, bot, lateness = grade.match.student, grade.marks, grade.bot, grade.lateness
    row: Row = {"id": student.id, "name": student.name, "team": student.team, "bot": grade.match.bot}
    row |= {
        "grade": final_value(grade),
        "status": grade.status,
        "within_luck": None,
        "note": " ".join(grade.notes) or None,
    }
    evidence = [f"{name}_{part}" for name in grading.beat for part in EVIDENCE]
    row |= dict.fromkeys(["base", *evidence, "rank_bonus", "rank", "rank_best", "rank_worst", "faults"])
    if marks:
        row |= _evidence(marks, grade)
    received = bot.receipt.time if bot and bot.receipt else None
    time = lateness.time if lateness else received
    row |= {
        "entry": bot and entry_of(bot),
        "version": bot and bot.version,
        "grade_low": grade.low,
        "grade_high": grade.high,
        "flags": "; ".join(grade.flags) or None,
        "matched_by": grade.match.by or None,
        "submitted": time and show_time(time),
        "late_penalty": grade.penalty or None,
        "override": grade.override and grade.override.reason,
        "computed": grade.value,
    }
    return {key: _tidy(value) for key, value in row.items()}


def final_value(grade: Grade) -> float | str | None:
    """Text only if the teacher typed some."""
    if grade.by_hand is None:
        return None if grade.value is None else round(grade.value, 4)
    number = parse_decimal(grade.by_hand)
    return (grade.by_hand or None) if number is None else number


def problems_with(grades: Sequence[Grade], rows: Sequence[Row], grading: Grading, is_served: bool) -> list[str]:
    problems = []
    withheld = [grade.bot for grade in grades if grade.bot and grade.value is None]
    if blameless := [bot.name for bot in withheld if bot.may_be_blameless and not bot.was_retired_by_staff]:
        again = "and grade again on the server" if is_served else "run the league with --update, and grade again"
        problems.append(
            "No grade, because this host or an open question may be why they could not play: "
            f"{', '.join(dict.fromkeys(blameless))}. Mend what each note says, {again}: "
            "the others' ranks may change too."
        )
    for flag, text in _ON_FLAGS.items():
        if flagged := [grade.match.student.label for grade in grades if flag in grade.flags]:
            problems.append(text.format(listing(flagged, _NAMES_SHOWN)))
    if close := sum(row["within_luck"] not in (None, "", IMPRECISE) for row in rows):
        problems.append(
            f"Within luck of a threshold: {close} of {len(rows)}. Raise games_per_bot to settle more, or give partial "
            "credit with `from`, `to` and `within`."
        )
    if off_the_scale := [grade.match.student.label for grade in grades if _is_off_the_scale(grade, grading.top)]:
        problems.append(
            f"An override or an edit takes their grades outside 0 to {grading.top:g}, which a gradebook may refuse: "
            f"{listing(off_the_scale, _NAMES_SHOWN)}."
        )
    if ungraded := [grade.match.student.label for grade in grades if final_value(grade) is None]:
        problems.append(f"No grade yet, for the reason in each one's note: {listing(ungraded, _NAMES_SHOWN)}.")
    return problems


def _is_off_the_scale(grade: Grade, top: float) -> bool:
    value, is_the_teachers = final_value(grade), bool(grade.override or grade.by_hand)
    return is_the_teachers and isinstance(value, int | float) and not 0 <= value <= round(top, 4)


def _evidence(marks: Marks, grade: Grade) -> Row:
    rank = marks.rank
    row: Row = {"base": marks.base, "rank_bonus": marks.rank_bonus, "faults": marks.forfeits}
    row |= {"rank": rank.rank, "rank_best": rank.best, "rank_worst": rank.worst}
    for name, each in marks.results.items():
        values = each.points, each.ahead, each.games, each.share, each.low, each.high, each.benchmark.share
        row |= {f"{name}_{part}": value for part, value in zip(EVIDENCE, values, strict=True)}
    close = [name for name, result in marks.results.items() if result.is_close and not marks.never_finished]
    if marks.rank_is_close:
        close.append("rank")
    if IMPRECISE in grade.flags:
        close.append(IMPRECISE)
    return row | {"within_luck": "; ".join(close)}


def _tidy(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(rounded) if (rounded := round(value, 4)).is_integer() else rounded
