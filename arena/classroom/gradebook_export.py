"""Fill the grades into the gradebook that a teacher exported from their platform. No other cell changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.classroom import questions
from arena.classroom.given_grades import new_history_entry
from arena.classroom.grade import Grade
from arena.classroom.gradebook_column import AWAITING_GRADE, EXEMPT_MARKERS, find_grade_column, holds_value
from arena.classroom.gradebook_rows import match_to_roster, with_records_from
from arena.classroom.history import GradingHistory, StudentFinder
from arena.classroom.questions import Question, identity_of, make_question, override_advice
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import MAX_NAMES_SHOWN, format_count, format_list
from arena.league.roster.matching import MISSING, StudentMatch
from arena.league.roster.reader import RosterTable
from arena.league.roster.student import Roster
from arena.results.store.grade_history import GivenGrade, HistoryEntry


@dataclass(frozen=True)
class FilledExport:
    data: bytes
    summary: str
    """The summary says how many grades went into which column."""
    filled_count: int
    notes: list[str]
    given: list[GivenGrade]
    """These entries are added to the history when the export is written."""


class GradebookExport:
    """A gradebook export is the teacher's file, with its rows matched to the roster and its column chosen."""

    def __init__(
        self,
        table: RosterTable,
        path: Path,
        roster: Roster,
        max_points: float,
        column_name: str | None,
        hints: Sequence[str],
        history: Sequence[HistoryEntry],
    ) -> None:
        """Match the rows, and choose the column: see `find_grade_column` for `column_name` and `hints`."""
        self._table, self._path, self._roster = table, path, roster
        self._max_points = max_points
        self._roster_rows = match_to_roster([student for _, student in table.students], roster.students)
        if all(row is None for row in self._roster_rows):
            raise InputError(f"No student in {path} is on the league's roster. Is it this class's export?")
        self._lines = {
            row: line for row, line in zip(self._roster_rows, table.students, strict=True) if row is not None
        }
        finder = StudentFinder([StudentMatch(student, MISSING) for student in roster.students])
        self._given = GradingHistory(history, finder).given
        self._filled_titles = {given.column for records in self._given.values() for given in records}
        self._column = find_grade_column(table, path, column_name, hints, self._was_filled_before)

    def roster_with_records(self) -> Roster:
        """Return the roster with what the export says about submissions, since the export may be newer."""
        students = list(self._roster.students)
        for row, (line, exported) in self._lines.items():
            cell = line.cell(self._column.index)
            is_sign_of_work = AWAITING_GRADE.match(cell) or (self._has_foreign_value(row) and parse_decimal(cell) != 0)
            if is_sign_of_work and not exported.record_of_submission:
                exported = replace(exported, record_of_submission=f"'{cell[:100]}' under '{self._column.title}'")
            students[row] = with_records_from(exported, students[row])
        return replace(self._roster, students=tuple(students))

    def ask_about_scale(self) -> Question | None:
        factor, maximum = self._scale_factor(), self._column.maximum
        if factor == 1:
            return None
        return make_question(
            questions.SCALE,
            [self._column.title, maximum, round(self._max_points, 4)],
            f"The column '{self._column.title}' is out of {maximum:g}, and the grading out of {self._max_points:g}.",
            f"Scale the grades in the gradebook: multiply each by {factor:.6g}.",
            "Change the assignment's maximum on your platform and export it again, or change the grading.",
        )

    def with_questions(self, grades: Sequence[Grade], answered: set[str]) -> list[Grade]:
        """Return the grades with a question for each one that cannot simply go into its cell."""
        asked = list(grades)
        for row in self._lines:
            for question in (
                self._ask_about_changed_cell(row, grades[row]),
                self._ask_about_range(grades[row]),
            ):
                asked[row] = asked[row].with_question(question, answered)
        return asked

    def fill(self, grades: Sequence[Grade], waits_for_scale: bool) -> FilledExport:
        """Return the export with the grades filled in. Nothing is written."""
        table, column, name = self._table, self._column, self._path.name
        changes: dict[tuple[int, int], float | str] = {}
        given: dict[int, GivenGrade | None] = {}
        not_on_roster, exempt, locked, not_numbers, replaced = [], [], [], [], []
        for (line, student), row in zip(table.students, self._roster_rows, strict=True):
            if row is None:
                not_on_roster.append(student.full_label)
                continue
            grade, old_text = grades[row], line.cell(column.index)
            cell = self._cell_value(grade.final_value)
            if old_text.lower() in EXEMPT_MARKERS:
                exempt.append(f"{grade.match.label} ({old_text})")
            elif column.is_locked(line):
                locked.append(grade.match.label)
            elif cell is None and not grade.questions:
                not_numbers.append(grade.match.label)
            elif cell is not None and not waits_for_scale and not self._keeps_its_cell(row, grade):
                cell = self._within_range(cell)
                is_foreign = self._has_foreign_value(row)
                given[row] = new_history_entry(grade, column.title, cell, old_text if is_foreign else "")
                if parse_decimal(old_text) != cell:
                    changes[line.line, column.index] = cell
                    if is_foreign:
                        replaced.append(f"{grade.match.label} (from {old_text} to {cell:g})")
        not_in_export = [grade.match.student.full_label for row, grade in enumerate(grades) if row not in self._lines]
        groups = (
            (
                f"These students are in {name}, but may not be on the roster, so their cells were not changed",
                not_on_roster,
            ),
            (f"These students were not found in {name}, so their grades are not in it", not_in_export),
            ("The gradebook exempts these students, so their cells were not changed", exempt),
            ("Moodle has locked these students' grades, so their cells were not changed", locked),
            ("What you typed for these students is not a number, so their cells were not changed", not_numbers),
            ("These grades in the gradebook are replaced", replaced),
        )
        notes = [f"{name}: {note}" for note in table.notes]
        notes += [f"{title}: {format_list(names, MAX_NAMES_SHOWN)}." for title, names in groups if names]
        if column.is_new:
            empty_cells = {(line.line, column.index): "" for line in table.layout.body}
            changes = empty_cells | changes | {(table.layout.header.line, column.index): column.title}
            notes.append(f"{name} has no column for grades, so one called '{column.title}' is added.")
        summary = f"{format_count(len(given), 'grade')} in the column '{column.title}'"
        data = table.layout.sheet.encode_with_changes(changes)
        return FilledExport(data, summary, len(given), notes, [record for record in given.values() if record])

    def _scale_factor(self) -> float:
        maximum = self._column.maximum
        if not maximum or not self._max_points or abs(maximum - self._max_points) < 1e-6:
            return 1
        return maximum / self._max_points

    def _cell_value(self, value: float | str | None) -> float | None:
        return round(value * self._scale_factor(), 4) if isinstance(value, int | float) else None

    def _within_range(self, cell: float) -> float:
        """Return the nearest value that the platform takes. Moodle skips a grade below 0 or above the maximum."""
        column = self._column
        return min(max(cell, 0), column.maximum or cell) if column.is_in_moodle_worksheet else cell

    def _ask_about_range(self, grade: Grade) -> Question | None:
        cell = self._cell_value(grade.settled_value)
        if cell is None or cell == self._within_range(cell):
            return None
        return make_question(
            questions.CELL,
            [identity_of(grade.match.student), self._column.title, cell, self._column.maximum],
            f"Moodle would skip {cell:g}, because it takes only grades from 0 to {self._column.maximum:g}.",
            f"Write {self._within_range(cell):g} in the gradebook.",
            "Change their override or your edit.",
        )

    def _ask_about_changed_cell(self, row: int, grade: Grade) -> Question | None:
        """Return a question if somebody has put another value in the cell, since arena first filled this column."""
        line, _ = self._lines[row]
        text = line.cell(self._column.index)
        cell = self._cell_value(grade.settled_value)
        if self._column.title not in self._filled_titles or not self._has_foreign_value(row):
            return None
        if cell is None or _is_shown_as(cell, text) or any(given.replaced == text for given in self._given[row]):
            return None
        return make_question(
            questions.CELL,
            [identity_of(grade.match.student), self._column.title, text, cell],
            f"Their cell holds {text[:100]}, which arena did not write there. Their grade is {cell:g}.",
            f"Leave {text[:100]} in the gradebook.",
            f"To replace it, empty that cell. {override_advice(grade.match.student)}",
        )

    def _keeps_its_cell(self, row: int, grade: Grade) -> bool:
        """Return whether the cell holds a value that the student's grade must not replace."""
        if grade.questions and self._has_foreign_value(row):
            return True
        return self._ask_about_changed_cell(row, grade) is not None

    def _has_foreign_value(self, row: int) -> bool:
        """Return whether the student's cell holds a value that arena did not write."""
        line, _ = self._lines[row]
        return holds_value(line.cell(self._column.index)) and not self._is_own_value(row, self._column.index)

    def _is_own_value(self, row: int, column: int) -> bool:
        """Return whether the student's cell holds a value that arena once wrote in a column of this title."""
        line, _ = self._lines[row]
        title = self._table.layout.header.cell(column)
        cells = [given.cell for given in self._given[row] if given.column == title and given.cell is not None]
        return any(_is_shown_as(cell, line.cell(column)) for cell in cells)

    def _was_filled_before(self, column: int) -> bool:
        """Return whether arena has filled a column of this title, and wrote most of the values that it now holds."""
        if self._table.layout.header.cell(column) not in self._filled_titles:
            return False
        filled_rows = [row for row, (line, _) in self._lines.items() if holds_value(line.cell(column))]
        written_by_arena = [row for row in filled_rows if self._is_own_value(row, column)]
        return not filled_rows or len(written_by_arena) > len(filled_rows) / 2


def _is_shown_as(value: float, text: str) -> bool:
    """Return whether the text shows this value. Platforms round a grade to two decimals when they export it."""
    number = parse_decimal(text)
    return number is not None and abs(number - value) < 0.00501
