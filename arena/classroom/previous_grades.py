"""Pair an earlier grades file with today's students, to keep what the teacher added and to list what has changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.classroom.given_grades import cause_of_change
from arena.classroom.grade import Grade
from arena.classroom.grade_rows import Row
from arena.classroom.history import GradingHistory, StudentFinder
from arena.common.document.nodes import parse_decimal
from arena.common.text import MAX_NAMES_SHOWN, format_list
from arena.results.store.grade_history import TypedGrade
from arena.results.store.grades_file import GradesFileRow, format_grade, read_grades_file, with_known_version
from arena.results.store.records import StoredBot


@dataclass(frozen=True)
class PreviousGrades:
    path: Path
    paired_rows: dict[int, GradesFileRow]
    """The rows are keyed by the student's row in today's roster."""
    unpaired_rows: list[GradesFileRow]
    """These rows belong to no current student."""

    def new_edits(self, history: GradingHistory, bots: Sequence[StoredBot]) -> list[TypedGrade]:
        """Return the edits that were made or taken back in the file, and that the history does not have yet."""
        edits = []
        for row, file_row in self.paired_rows.items():
            typed, known = file_row.typed_grade(), history.typed.get(row)
            if typed is None or (typed.text is None and known is None):
                continue
            has_same_text = known and typed.text is not None and format_grade(typed.text) == format_grade(known.text)
            if not (known and has_same_text and typed.version in (None, known.version)):
                edits.append(with_known_version(typed, bots))
        return edits

    def add_teacher_columns(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows with the columns that the teacher added to the file.

        The columns of a staff bot that has left the grading are arena's own, and are dropped.
        """
        if not self.paired_rows:
            return list(rows)
        sample = next(iter(self.paired_rows.values()))
        added_titles = [
            title for title in sample.cells if title not in rows[0] and not sample.is_staff_bot_column(title)
        ]
        extended_rows = []
        for position, row in enumerate(rows):
            old_cells = self.paired_rows[position].cells if position in self.paired_rows else {}
            extended_rows.append(row | {title: _kept_cell(old_cells.get(title, "")) for title in added_titles})
        return extended_rows

    def changes(self, grades: Sequence[Grade]) -> list[str]:
        """Return a line for each grade that differs from the one that was given out, or else from the file's."""
        changes = []
        for position, grade in enumerate(grades):
            student = grade.match.student.full_label
            new_grade = format_grade(grade.final_value)
            if grade.given and format_grade(grade.given.grade) != new_grade:
                changes.append(
                    f"{student}: from {grade.given.grade:g} to {new_grade}, because {cause_of_change(grade)}"
                )
            elif position in self.paired_rows:
                if (old_grade := format_grade(self.paired_rows[position].cells["grade"])) != new_grade:
                    changes.append(f"{student}: from {old_grade} to {new_grade}")
            elif self.paired_rows or self.unpaired_rows:
                changes.append(f"{student}: new, with {new_grade}")
        for row in self.unpaired_rows:
            changes.append(f"{_student_label(row)}: no longer listed, from {format_grade(row.cells['grade'])}")
        return changes

    def notes(self) -> list[str]:
        """Return a message if the file has an edit for a student who has left the class."""
        lost_edits = [
            f"{_student_label(row)} ({format_grade(typed.text)})"
            for row in self.unpaired_rows
            if (typed := row.typed_grade()) and typed.text is not None
        ]
        if not lost_edits:
            return []
        return [
            f"These students' grades were edited by hand in {self.path}, but they are no longer in the class: "
            f"{format_list(lost_edits, MAX_NAMES_SHOWN)}."
        ]


def read_previous_grades(path: Path, finder: StudentFinder) -> PreviousGrades:
    """Read a grades file, and pair its rows with today's students. Two rows that fit one student pair with nobody."""
    rows_by_student = defaultdict(list)
    for row in read_grades_file(path):
        rows_by_student[finder.row_of(row.student)].append(row)
    paired = {}
    unpaired = []
    for student, rows in rows_by_student.items():
        if student is not None and len(rows) == 1:
            paired[student] = rows[0]
        else:
            unpaired += rows
    return PreviousGrades(path, paired, unpaired)


def _kept_cell(text: str) -> str | float | None:
    """Return a negative number as a number, because text that starts with a minus sign is written with a quote."""
    number = parse_decimal(text) if text.startswith("-") else None
    if number is None:
        return text or None
    return int(number) if number.is_integer() else number


def _student_label(row: GradesFileRow) -> str:
    return row.student.name or row.student.id or row.student.bot
