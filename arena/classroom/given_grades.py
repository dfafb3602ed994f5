"""Keep a grade that was given out in place, unless the student's own work, the grading or an answer changes it."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from arena.classroom import questions
from arena.classroom.corrections import describe_override
from arena.classroom.grade import Grade
from arena.classroom.marks import Marks, points_for
from arena.classroom.questions import identity_of, make_question, override_advice
from arena.common.text import format_count, format_list
from arena.league.grading import Grading
from arena.results.store.grade_history import GivenGrade, Performance, StudentKey, work_of
from arena.results.store.records import StoredBot, timestamp


def with_given_grade(grade: Grade, grading: Grading, versions: Mapping[str, StoredBot], answered: set[str]) -> Grade:
    """Return the grade with a question, if the games now give another result than when the grade was given out.

    The recorded evidence is also graded with today's grading. So a change to the grading applies at once, but new
    games do not.
    """
    given, bot, marks = grade.given, grade.bot, grade.marks
    if given is None or given.points is None or bot is None or marks is None or grade.is_set_by_teacher:
        return grade
    if given.version not in versions or work_of(versions[given.version]) != work_of(bot):
        return grade
    performance = _fill_in_performance(given.performance, marks.performance) if given.performance else None
    points = points_for(performance, grading) if performance else given.points
    value = grade.value_for_points(points, grading)
    if value == grade.value:
        return grade
    student = grade.match.student
    question = make_question(
        questions.MOVED,
        [identity_of(student), bot.version, round(points, 4), round(marks.points, 4)],
        f"They were given {given.grade:g} on {given.date[:10]}. {_describe_new_evidence(given, grade, marks)}",
        f"Change it to {grade.value:g}.",
        override_advice(
            student, f"grade: {value:g}", f"Until you answer, the grade stays {value:g}. To keep it permanently"
        ),
    )
    asked = grade.with_question(question, answered)
    if asked.questions != (question,):
        return asked
    standing = _make_entry(grade, value, "the grading or their lateness changed")
    return replace(asked, standing=msgspec.structs.replace(standing, points=points, performance=performance))


def new_history_entry(
    grade: Grade, column: str = "", cell: float | None = None, replaced: str = ""
) -> GivenGrade | None:
    """Return the entry to store when this grade is given out. Return None if it is no number, or is already stored."""
    value = grade.final_value
    if not isinstance(value, int | float):
        return None
    record = grade.standing if grade.questions and grade.standing else _make_entry(grade, value, cause_of_change(grade))
    given = grade.given
    is_same_grade = given is not None and _fields_to_compare(given) == _fields_to_compare(record)
    if given and is_same_grade and (not column or (given.column, given.cell) == (column, cell)):
        return None
    cause = record.cause if given and given.grade != value else ""
    return msgspec.structs.replace(record, date=timestamp(), cause=cause, column=column, cell=cell, replaced=replaced)


def _make_entry(grade: Grade, value: float, cause: str) -> GivenGrade:
    points = grade.marks.points if grade.marks else 0.0
    return GivenGrade(
        StudentKey.of(grade.match),
        value,
        version=grade.bot.version if grade.bot else "",
        points=None if grade.is_set_by_teacher else points,
        performance=grade.marks.performance if grade.marks else None,
        days_late=grade.lateness.days if grade.lateness else 0,
        teachers_change=_teachers_change(grade),
        cause=cause,
    )


def cause_of_change(grade: Grade) -> str:
    """Return the words that complete "The grade changed because ...", or "" if no grade was given out before."""
    given = grade.given
    if given is None:
        return ""
    if grade.questions:
        return grade.standing.cause if grade.standing else ""
    causes = []
    if any(question.kind == questions.MOVED for question in grade.answered):
        causes.append("you accepted the result of the new games")
    elif given.version != (grade.bot.version if grade.bot else ""):
        causes.append(f"they are now graded on version {grade.bot.version}" if grade.bot else "they have no submission")
    if given.teachers_change != (change := _teachers_change(grade)):
        causes.append(f"of {change}" if change else "your edit or override no longer applies")
    if given.days_late != (days := grade.lateness.days if grade.lateness else 0):
        causes.append(f"they now count as {format_count(days, 'day')} late" if days else "they now count as in time")
    return ", and ".join(causes) or "the grading changed"


def _fields_to_compare(record: GivenGrade) -> object:
    return record.grade, record.version, record.days_late, record.teachers_change


def _teachers_change(grade: Grade) -> str:
    if grade.manual_edit is not None:
        return f"your edit ({grade.settled_value})"
    return f"your override ({describe_override(grade.override)})" if grade.override else ""


def _fill_in_performance(recorded: Performance, today: Performance) -> Performance:
    """Return the recorded performance, with today's evidence for whatever the grading did not use then."""
    return Performance(
        shares=today.shares | recorded.shares,
        shares_without_luck=today.shares_without_luck | recorded.shares_without_luck,
        rank=recorded.rank if recorded.ranked_by == today.ranked_by else today.rank,
        ranked_by=today.ranked_by,
        never_finished=recorded.never_finished,
    )


def _describe_new_evidence(given: GivenGrade, grade: Grade, marks: Marks) -> str:
    recorded = given.performance
    if recorded is None and not given.points:
        return "Their bot could not play then, and can now."
    if grade.bot and given.version != grade.bot.version:
        return "The same files have played again, under other settings of the league."
    if marks.identical_bots:
        return f"Its games now count together with those of {format_list(marks.identical_bots)}, which is identical."
    if recorded and recorded.shares == marks.performance.shares:
        if recorded.shares_without_luck != marks.performance.shares_without_luck:
            return "The luck in its games has been measured differently since then."
        return f"Other bots' games have moved its rank from {recorded.rank} to {marks.rank.rank}."
    return "The games that count have changed since then."
