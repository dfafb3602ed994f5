"""Match the rows of a gradebook to the roster, and take over what they say about submissions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from arena.common.times import comparable_time
from arena.league.roster.index import NO_ROWS, RosterIndex, RowSet, normalise_id
from arena.league.roster.student import Student


def with_records_from(exported: Student, student: Student) -> Student:
    """Return the roster's student with any later time, extension or sign of a submission that the gradebook has."""
    extensions = filter(None, (student.extended_to, exported.extended_to))
    student = replace(student, extended_to=max(extensions, key=comparable_time, default=None))
    times, exported_times = student.listed_times, exported.listed_times
    if exported_times and (not times or comparable_time(exported_times[0]) > comparable_time(times[-1])):
        student = replace(student, submitted=exported.submitted, possible_times=exported.possible_times)
        student = replace(student, record_of_submission=exported.record_of_submission)
    return replace(student, record_of_submission=student.record_of_submission or exported.record_of_submission)


def match_to_roster(exported: Sequence[Student], roster: Sequence[Student]) -> list[int | None]:
    """Return the roster row of each student in the export, or None for a student who has no certain match.

    Students are matched by an id or by their whole name.
    """
    if list(exported) == list(roster):
        return list(range(len(roster)))
    index = RosterIndex(roster)
    rows_by_id = [NO_ROWS.union(*(index.find_by_id(text) for text in _student_ids(student))) for student in exported]
    rows_by_name = [index.find_by_name(student.name) for student in exported]
    # If some student matches by both id and name, then the export and the roster use the same kind of id.
    same_id_scheme = any(by_id & by_name for by_id, by_name in zip(rows_by_id, rows_by_name, strict=True))
    matched_rows = []
    students_by_row = defaultdict(list)
    for student, by_id, by_name in zip(exported, rows_by_id, rows_by_name, strict=True):
        row = _find_roster_row(student, by_id, by_name, roster, same_id_scheme)
        matched_rows.append(row)
        students_by_row[row].append(student)
    return [row if _is_one_student(students_by_row[row]) else None for row in matched_rows]


def _is_one_student(students: Sequence[Student]) -> bool:
    """Return whether these lines of the export, which match the same roster row, are certainly one person.

    A student may be listed twice. But two equal lines without an id may be two people with the same name.
    """
    if len(students) == 1:
        return True
    return len(set(students)) == 1 and bool(_student_ids(students[0]))


def _find_roster_row(
    student: Student, by_id: RowSet, by_name: RowSet, roster: Sequence[Student], same_id_scheme: bool
) -> int | None:
    """Return the student's one roster row, given the rows that match their id and their name, or else None."""
    if by_id and by_name:
        rows = by_id & by_name
    elif by_id:
        # Only the id matches. A short id may match by chance, so it counts only if the files use the same kind of id,
        # or if there are no names to compare.
        cannot_compare_names = not student.name or not any(roster[row].name for row in by_id)
        has_long_id = any(len(normalise_id(text)) >= 4 for text in _student_ids(student))
        rows = by_id if same_id_scheme or cannot_compare_names or has_long_id else NO_ROWS
    elif same_id_scheme and _student_ids(student):
        # Only the name matches, so a row that has another id is another person.
        rows = frozenset(row for row in by_name if not _student_ids(roster[row]))
    else:
        rows = by_name
    if len(rows) > 1:
        rows = frozenset(
            row for row in rows if normalise_id(student.id) and normalise_id(roster[row].id) == normalise_id(student.id)
        )
    return min(rows) if len(rows) == 1 else None


def _student_ids(student: Student) -> list[str]:
    return [text for text in (student.id, *student.aliases) if text]
