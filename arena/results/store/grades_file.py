"""Read a grades file of any release, and find the grades that the teacher typed into it.

Cells are compared as numbers, so it does no harm if a spreadsheet saves them in another format.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import letters_and_digits
from arena.league.roster.matching import UNCLEAR
from arena.league.roster.sheet import read_sheets
from arena.results.store.grade_history import StudentKey, TypedGrade
from arena.results.store.records import StoredBot

STAFF_BOT_COLUMNS = ("points", "ahead", "games", "share", "low", "high", "needed")
"""Each staff bot in `beat` has these columns, after its name and an underscore."""
_MAX_HEADER_BYTES = 4096
EDITED = "edited"
"""A row has this flag if its grade was typed in."""


@dataclass(frozen=True)
class GradesFileRow:
    student: StudentKey
    cells: dict[str, str]
    """The cells are keyed by their column's title."""

    def typed_grade(self) -> TypedGrade | None:
        """Return what the row says about an edit: its text, or that there is none. Return None if it says nothing."""
        cells = self.cells
        grade = format_grade(cells["grade"])
        computed = cells["computed"] if "computed" in cells else self._recompute_release_one_grade()
        if computed is None:
            return None
        is_waiting = cells.get("status") == UNCLEAR
        last_written = cells.get("last_written", "" if is_waiting else None)
        if last_written is not None and grade == format_grade(last_written):
            if is_waiting or EDITED not in cells.get("flags", "").split("; "):
                return None
        elif grade == format_grade(computed) and not is_waiting:
            return TypedGrade(self.student, None)
        has_played = bool(cells.get("base"))
        return TypedGrade(self.student, cells["grade"], cells.get("version"), has_played, cells.get("override", ""))

    def _recompute_release_one_grade(self) -> str | None:
        """Return the grade that release 1.0 computed for this row, or None if that cannot be known.

        The files of release 1.0 have no `computed` column, so the grade is added up from its parts.
        """
        cells = self.cells
        if not cells.get("status") or "rank_bonus" not in cells or "late_penalty" in cells:
            return None
        if cells["status"] != "graded":
            return "" if cells["status"] == UNCLEAR else "0"
        own_titles = takewhile(lambda title: title != "rank_bonus", cells)  # A teacher's columns come after these.
        parts = ["rank_bonus", *(title for title in own_titles if title == "base" or title.endswith("_points"))]
        numbers = [parse_decimal(cells[title] or "0") for title in parts]
        return None if None in numbers else str(round(sum(filter(None, numbers)), 4))

    def is_staff_bot_column(self, title: str) -> bool:
        """Return whether arena wrote this column for a staff bot. Each staff bot has a whole set of columns."""
        staff_bot, _, column = title.rpartition("_")
        return column in STAFF_BOT_COLUMNS and {f"{staff_bot}_ahead", f"{staff_bot}_needed"} <= self.cells.keys()


def read_grades_file(path: Path) -> list[GradesFileRow]:
    """Return the rows of a grades file, or [] if the file is missing or is not a grades file.

    Raise InputError if it was a grades file but can no longer be read, because it may hold typed grades.
    """
    if not path.is_file():
        return []
    sheets = []
    with suppress(InputError):
        sheets = read_sheets(path)
    for sheet in sheets:
        for header_index, header in enumerate(sheet.rows):
            if {"grade", "name"} <= set(header.cells):
                titled_columns = [(column, title) for column, title in enumerate(header.cells) if title]
                body = sheet.rows[header_index + 1 :]
                return _with_keys([{title: row.cell(column) for column, title in titled_columns} for row in body])
    with suppress(OSError), path.open("rb") as file:
        # A file that arena wrote has a column `computed`, so this may be a grades file that was saved wrongly.
        if b"computed" in file.read(_MAX_HEADER_BYTES):
            raise InputError(
                f'{path} cannot be read, so any grades that you typed in it would be lost. Save it as "CSV UTF-8" '
                "with its columns `name` and `grade`, or move it away."
            )
    return []


def with_known_version(typed: TypedGrade, bots: Sequence[StoredBot]) -> TypedGrade:
    """Return the edit with a version. If its file has none, assume the version that has the row's bot's name now."""
    if typed.version is not None:
        return typed
    bot = next((bot for bot in bots if bot.name == typed.student.bot), None)
    version, has_played = (bot.version, not bot.excluded) if bot else ("", False)
    return TypedGrade(typed.student, typed.text, version, has_played, typed.override_reason)


def format_grade(value: float | str | None) -> str:
    """Format a grade for messages and comparisons. A number gives the same text however it was written."""
    number = parse_decimal(value) if isinstance(value, str) else value
    return str(value or "no grade") if number is None else f"{round(number, 4):.10g}"


def _with_keys(rows: list[dict[str, str]]) -> list[GradesFileRow]:
    name_counts = Counter(letters_and_digits(cells["name"]) for cells in rows)
    keyed_rows = []
    for cells in rows:
        has_namesake = name_counts[letters_and_digits(cells["name"])] > 1
        key = StudentKey(cells.get("id", ""), cells["name"], cells.get("bot", ""), has_namesake)
        keyed_rows.append(GradesFileRow(key, cells))
    return keyed_rows
