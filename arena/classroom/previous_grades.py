"""Read an earlier grades file, to keep the teacher's edits and to report which grades have changed.

A grade was edited if it differs from the `computed` cell in its row. The edits therefore need no other storage, and it
does no harm if a spreadsheet saves both cells in another number format.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.classroom.assessment import EDITED, Grade
from arena.classroom.grade_rows import BENCHMARK_COLUMNS, Row, final_value
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import format_list, letters_and_digits
from arena.league.roster.index import normalise_id
from arena.league.roster.sheet import read_sheets

Cells = dict[str, str]
"""The cells of one row of the file are keyed by their column's title."""


@dataclass(frozen=True)
class PreviousGrades:
    """The previous grades are the rows of an earlier grades file, paired with the current students."""

    path: Path
    paired_rows: dict[int, Cells] = field(default_factory=dict)
    """The rows are keyed by the student's position in the current list of grades."""
    unpaired_rows: list[Cells] = field(default_factory=list)
    """These rows belong to no current student."""

    def apply_edits(self, grades: Sequence[Grade]) -> list[Grade]:
        return [_with_edit(grade, self.paired_rows.get(position)) for position, grade in enumerate(grades)]

    def add_teacher_columns(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows with the columns that the teacher added to the file.

        The columns of a staff bot that has left the grading are arena's own, and are dropped.
        """
        old_titles = next(iter(self.paired_rows.values()), {})
        added_titles = [
            title for title in old_titles if title not in rows[0] and title.rpartition("_")[2] not in BENCHMARK_COLUMNS
        ]
        extended_rows = []
        for position, row in enumerate(rows):
            old_cells = self.paired_rows.get(position, {})
            extended_rows.append(row | {title: old_cells.get(title) or None for title in added_titles})
        return extended_rows

    def changes(self, grades: Sequence[Grade]) -> list[str]:
        """Return a line for each grade that is new, different or gone. Without an earlier file, return []."""
        if not self.paired_rows and not self.unpaired_rows:
            return []
        changes = []
        for position, grade in enumerate(grades):
            student = grade.match.student.full_label
            new_grade = _format_grade(final_value(grade))
            if position not in self.paired_rows:
                changes.append(f"{student}: new, with {new_grade}")
                continue
            old_grade = _format_grade(self.paired_rows[position]["grade"])
            if old_grade != new_grade:
                changes.append(f"{student}: from {old_grade} to {new_grade}")
        for cells in self.unpaired_rows:
            changes.append(f"{_student_label(cells)}: no longer listed, from {_format_grade(cells['grade'])}")
        return changes

    def problems(self) -> list[str]:
        """Return a message if an edit is lost because its student has left the class."""
        lost_edits = [
            f"{_student_label(cells)} ({_format_grade(cells['grade'])})"
            for cells in self.unpaired_rows
            if _find_edit(cells) is not None
        ]
        if not lost_edits:
            return []
        return [f"Edited by hand in {self.path}, but no longer in the class: {format_list(lost_edits, 20)}."]


def read_previous_grades(path: Path, grades: Sequence[Grade]) -> PreviousGrades:
    """Read a grades file, and pair its rows with the current grades.

    A row is paired by the first key that only it and one student have, among those that are still unpaired.
    """
    unpaired = dict(enumerate(_read_rows(path)))
    paired: dict[int, Cells] = {}
    current_rows = [
        {"id": grade.match.student.id, "name": grade.match.student.name, "bot": grade.match.bot} for grade in grades
    ]
    for key_of in _PAIRING_KEYS:
        lines_by_key = defaultdict(list)
        for line, cells in unpaired.items():
            lines_by_key[key_of(cells)].append(line)
        positions_by_key = defaultdict(list)
        for position, cells in enumerate(current_rows):
            if position not in paired:
                positions_by_key[key_of(cells)].append(position)
        for key, positions in positions_by_key.items():
            lines = lines_by_key[key]
            if key and len(positions) == 1 and len(lines) == 1:
                position, line = positions[0], lines[0]
                if not _are_different_students(current_rows[position], unpaired[line]):
                    paired[position] = unpaired.pop(line)
    return PreviousGrades(path, paired, list(unpaired.values()))


def _id_key(cells: Cells) -> str:
    return normalise_id(cells.get("id", ""))


def _name_key(cells: Cells) -> str:
    return letters_and_digits(cells.get("name", ""))


def _bot_key(cells: Cells) -> str:
    return cells.get("bot", "")


def _name_and_bot_key(cells: Cells) -> str:
    name = _name_key(cells)
    return name + _bot_key(cells) if name else ""


# The most reliable key comes first. The last is for results without a roster, whose rows are named after their bots.
_PAIRING_KEYS: tuple[Callable[[Cells], str], ...] = (_id_key, _name_key, _name_and_bot_key, _bot_key)


def _are_different_students(current: Cells, previous: Cells) -> bool:
    """Return whether two rows belong to different people.

    The ids decide, unless one is missing or a spreadsheet has rounded the old one to a form like 1.23E+11. Otherwise
    the names decide, unless one of them is only the name of its row's bot.
    """
    if _id_key(current) and _id_key(previous) and "E+" not in previous["id"].upper():
        return _id_key(current) != _id_key(previous)
    is_named_after_bot = any(_name_key(cells) == letters_and_digits(_bot_key(cells)) for cells in (current, previous))
    return _name_key(current) != _name_key(previous) and not is_named_after_bot


def _read_rows(path: Path) -> list[Cells]:
    """Return the rows of a grades file, or [] if the file is missing or is not a grades file.

    Nothing in such a file is lost, because it gets a backup when it is replaced.
    """
    try:
        sheets = read_sheets(path) if path.is_file() else []
    except InputError:
        return []
    for sheet in sheets:
        for header_index, header in enumerate(sheet.rows):
            if {"grade", "name"} <= set(header.cells):
                titled_columns = [(column, title) for column, title in enumerate(header.cells) if title]
                body = sheet.rows[header_index + 1 :]
                return [{title: row.cell(column) for column, title in titled_columns} for row in body]
    return []


def _find_edit(cells: Cells) -> str | None:
    """Return the text of the row's grade if the teacher edited it, and otherwise None."""
    computed = cells.get("computed")
    if computed is None and cells.get("status") and "rank_bonus" in cells:
        computed = _recompute_release_one_grade(cells)
    if computed is None or _format_grade(computed) == _format_grade(cells["grade"]):
        return None
    return cells["grade"]


def _recompute_release_one_grade(cells: Cells) -> str | None:
    """Return the grade that release 1.0 computed for this row, or None if that cannot be known.

    The files of release 1.0 have no `computed` column, so the grade is added up from its parts.
    """
    if cells["status"] != "graded":
        return "" if cells["status"] == "unclear" else "0"
    parts = [
        cell or "0" for title, cell in cells.items() if title in ("base", "rank_bonus") or title.endswith("_points")
    ]
    numbers = [parse_decimal(part) for part in parts]
    # A file with `late_penalty` is from a later release, where the grade is not simply the sum of these parts.
    if None in numbers or "late_penalty" in cells:
        return None
    return str(round(sum(filter(None, numbers)), 4))


def _with_edit(grade: Grade, cells: Cells | None) -> Grade:
    """Return the grade with the edit from its earlier row, if there is one. A newer override wins over the edit."""
    edit = None if cells is None else _find_edit(cells)
    if cells is None or edit is None or _format_grade(edit) == _format_grade(grade.value):
        return grade
    # An override is newer than the edit if the row does not have its reason yet.
    if grade.override and letters_and_digits(grade.override.reason) != letters_and_digits(cells.get("override", "")):
        return grade.with_note(f"The override replaces {_format_grade(edit)}, which was typed in by hand.")
    if grade.manual_edit is not None:  # An edit in another file has already added the note and the flag.
        return replace(grade, manual_edit=edit)
    note = f"Edited by hand: arena gives {_format_grade(grade.value)}."
    return replace(grade, manual_edit=edit).with_note(note, EDITED)


def _format_grade(value: float | str | None) -> str:
    """Format a grade for messages and comparisons. A number gives the same text however it was written."""
    number = parse_decimal(value) if isinstance(value, str) else value
    return str(value or "no grade") if number is None else f"{round(number, 4):.10g}"


def _student_label(cells: Cells) -> str:
    return cells["name"] or cells.get("id", "") or _bot_key(cells)
