"""Build the rows of grades.csv, and the notes that tell the teacher what stands out.

The columns are public: see docs/reference/grading.md.
"""

from collections.abc import Sequence
from typing import Any

from arena.classroom.grade import BUILT_IN, FORFEITS, IDENTICAL, IMPRECISE, LATE, UNCHANGED_KIT, Grade
from arena.classroom.marks import MarkCalculator, Marks
from arena.common.text import MAX_NAMES_SHOWN, format_count, format_list
from arena.common.times import format_time
from arena.league.grading import Grading
from arena.league.roster.matching import MISSING, UNCLEAR
from arena.results.store.grades_file import EDITED, STAFF_BOT_COLUMNS
from arena.results.versions import entry_file

Row = dict[str, Any]

_MAX_STAFF_FORFEIT_SHARE = 0.01
"""The teacher is told if a staff bot in `beat` forfeits more than this share of its games."""
_FLAG_MESSAGES = {
    UNCHANGED_KIT: "These students sent the starter kit with no code of their own, and are graded on it: {}.",
    BUILT_IN: "These students' code uses a player that comes with arena, which does not lower their grades: {}.",
    IDENTICAL: "These students sent the same program as someone else: {}. `arena similar` shows more.",
    FORFEITS: "These students' bots forfeited many games: {}. `arena logs` says why.",
    LATE: "Late: {}.",
    EDITED: "These grades were edited by hand, and are kept: {}. To record a reason, use `overrides` in the grading.",
}


def make_grade_row(grade: Grade, grading: Grading) -> Row:
    """Return one student's row. The order in which the keys are first added is the order of the columns."""
    student = grade.match.student
    bot = grade.bot
    notes = [*grade.notes, *(f"Accepted {question.id}: {question.proposed}" for question in grade.answered)]
    notes += (f"It waits for the question {question.id}." for question in grade.questions)
    row: Row = {
        "id": student.id,
        "name": student.name,
        "team": student.team,
        "bot": grade.match.bot,
        "grade": grade.final_value,
        "status": UNCLEAR if grade.questions else grade.status,
        "within_luck": None,
        "note": " ".join(notes) or None,
    }
    benchmark_columns = [f"{name}_{column}" for name in grading.beat for column in STAFF_BOT_COLUMNS]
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
        "computed": grade.value if all(question.proposed for question in grade.questions) else None,
        "last_written": grade.final_value,
    }
    return {key: round_cell(value) for key, value in row.items()}


def describe_grades(grades: Sequence[Grade], rows: Sequence[Row], grading: Grading) -> list[str]:
    """Return a note for each group of grades that stands out, among those that wait for no answer."""
    grades = [grade for grade in grades if not grade.questions]
    notes = []
    if missing := [grade.match.label for grade in grades if grade.status == MISSING and not grade.is_set_by_teacher]:
        notes.append(f"These students on the roster have no submission: {format_list(missing, MAX_NAMES_SHOWN)}.")
    for flag, message in _FLAG_MESSAGES.items():
        flagged = [grade.match.label for grade in grades if flag in grade.flags]
        if flagged:
            notes.append(message.format(format_list(flagged, MAX_NAMES_SHOWN)))
    within_luck_count = sum(row["within_luck"] not in (None, "", IMPRECISE) for row in rows)
    if within_luck_count:
        notes.append(
            f"Luck could have decided a threshold for {within_luck_count} of {len(rows)}. To avoid that, give partial "
            "credit with `from`, `to` and `within`."
        )
    out_of_range = [grade.match.label for grade in grades if _is_out_of_range(grade, grading.max_points)]
    if out_of_range:
        notes.append(
            f"An override or an edit puts these students' grades outside 0 to {grading.max_points:g}, which a "
            f"gradebook may refuse: {format_list(out_of_range, MAX_NAMES_SHOWN)}."
        )
    return notes


def describe_games(mark_calculator: MarkCalculator, grading: Grading) -> list[str]:
    """Return notes about staff bots that often forfeited, and about luck that was left in partial credit."""
    notes = []
    for staff_bot in grading.beat:
        forfeits = mark_calculator.forfeits[staff_bot]
        games = mark_calculator.games[staff_bot]
        if forfeits > _MAX_STAFF_FORFEIT_SHARE * games:
            notes.append(
                f"The staff bot {staff_bot} forfeited {forfeits:,} of {format_count(games, 'game')}, so its opponents "
                "got points too easily. `arena logs` says why."
            )
    gives_partial_credit = any(benchmark.start is not None for benchmark in grading.beat.values())
    standings = mark_calculator.standings
    note = standings.luck_note() if gives_partial_credit else standings.repeats_note()
    if note:
        notes.append(note)
    return notes


def _is_out_of_range(grade: Grade, max_grade: float) -> bool:
    """Return whether an override or an edit has put the grade outside the range from 0 to `max_grade`."""
    value = grade.final_value
    changed_by_teacher = bool(grade.override or grade.manual_edit)
    return changed_by_teacher and isinstance(value, int | float) and not 0 <= value <= round(max_grade, 4)


def _marks_columns(marks: Marks, grade: Grade) -> Row:
    rank = marks.rank
    row: Row = {"base": marks.base, "rank_bonus": marks.rank_bonus, "faults": marks.forfeits}
    row |= {"rank": rank.rank, "rank_best": rank.best, "rank_worst": rank.worst}
    for name, result in marks.results.items():
        needed = result.benchmark.share
        values = result.points, result.ahead, result.games, result.share, result.low, result.high, needed
        for column, value in zip(STAFF_BOT_COLUMNS, values, strict=True):
            row[f"{name}_{column}"] = value
    within_luck = [name for name, result in marks.results.items() if result.is_within_luck and not marks.never_finished]
    if marks.rank_is_within_luck:
        within_luck.append("rank")
    if IMPRECISE in grade.flags:
        within_luck.append(IMPRECISE)
    return row | {"within_luck": "; ".join(within_luck)}


def round_cell(value: object) -> object:
    """Round a float to four decimals, and turn it into an int if it is whole. Leave other values unchanged."""
    if not isinstance(value, float):
        return value
    rounded = round(value, 4)
    return int(rounded) if rounded.is_integer() else rounded
