"""Find the column of a gradebook that the grades go in, and what that column accepts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import did_you_mean, format_list, letters_and_digits, normalised_words, one_line
from arena.league.platforms import moodle
from arena.league.roster.headers import find_known_columns
from arena.league.roster.reader import RosterTable
from arena.league.roster.sheet import Row

EXEMPT_MARKERS = ("ex", "exempt", "excused", "n/a")
"""A cell with one of these texts means that the student is exempt. It is never overwritten."""
AWAITING_GRADE = re.compile(r"needs grading|in progress", re.IGNORECASE)
"""Blackboard puts this in the cell of a student who has sent something."""

# These match the title of an assignment's column in Canvas, Blackboard, Brightspace and Moodle.
_ASSIGNMENT_TITLES = (
    re.compile(r"(?P<name>.+) \(\d+\)"),
    re.compile(r"(?P<name>.+?) ?(\[[^\]:]*: ?(?P<max>[\d.,]+)[^\]]*\])? ?\|\d+"),
    re.compile(r"(?P<name>.+?)( Points Grade)? <\w+ MaxPoints: ?(?P<max>[\d.,]+).*>|(?P<plain>.+) Points Grade"),
    re.compile(r"(?:Assignment|Devoir|Aufgabe|Tarea) ?: (?P<name>.+) \((Real|Brut|Punkte)\)"),
)
# This matches the title of a Blackboard total, which looks like an assignment's but says "up to" before its points.
_TOTAL_TITLE = re.compile(r".*\[[^\]:]*: ?[^\d\s].*\] ?\|\d+|(Weighted )?Total \[.*")
_GRADE_TITLES = (
    "grade note bewertung calificacion valutazione nota cijfer mark score points totalscore pointsawarded punkte voto"
)
_MAXIMUM_TITLE = re.compile(r"max|bestwertung|pointsavailable|outof|notemax|calificacionmax|valutazionemass|notamax")
_NON_GRADE_TITLE = re.compile(r"feedback|comment|komment|coment|remar|notes|section|group|status|statut|date|time|id$")
_BOT_ASSIGNMENT_WORDS = {"bot", "bots", "arena", "tournament", "tournoi", "turnier"}
_BRIGHTSPACE_LAST_TITLE = "endoflineindicator"
# This matches the maximum in a title that a teacher typed, such as "Bot /20" or "Bot (20 pts)".
_MAXIMUM_IN_TITLE = re.compile(
    r"(?:(?<![\d/])/|\b(?:out of|sur|von|sobre|su|max\.?)) ?(\d+(?:[.,]\d+)?)\W*$"
    r"|(\d+(?:[.,]\d+)?) ?(?:pts?|points)\W*$",
    re.IGNORECASE,
)
_SCALE_TITLES = ("scale", "bareme", "skala", "bewertungsskala", "escala", "scala", "schaal")
_NO = ("no", "non", "nein", "nao", "nee")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    maximum: float | None = None
    is_new: bool = False
    is_in_moodle_worksheet: bool = False

    def is_locked(self, row: Row) -> bool:
        """Return whether Moodle says No under "Grade can be changed", which follows the maximum and any workflow."""
        cells = row.cell(self.index + 2), row.cell(self.index + 3)
        return self.is_in_moodle_worksheet and any(letters_and_digits(cell) in _NO for cell in cells)


def find_grade_column(
    table: RosterTable, path: Path, name: str | None, hints: Sequence[str], was_filled_before: Callable[[int], bool]
) -> GradeColumn:
    """Return the column called `name`, or else the one that clearly is for these grades, or else a new one.

    `hints` are the names of the league and of its assignment. `was_filled_before` says whether a column's values are
    those that arena wrote. Raise InputError if the choice is not clear, or if the column takes no numbers.
    """
    titles = table.layout.header.cells
    if name is not None:
        column = _find_named_column(name, titles, table, path)
    elif (found := _guess_column(table, path, hints, was_filled_before)) is not None:
        column = found
    else:
        return GradeColumn(len(titles), "Grade", is_new=True)
    _refuse_scale(table, column, path)
    is_worksheet = _is_moodle_worksheet(table) and _is_maximum_column(table, column + 1)
    return GradeColumn(column, titles[column], _points_possible(table, column), is_in_moodle_worksheet=is_worksheet)


def holds_value(cell: str) -> bool:
    return cell.lower() not in ("", "-", *EXEMPT_MARKERS) and not AWAITING_GRADE.match(cell)


def _guess_column(
    table: RosterTable, path: Path, hints: Sequence[str], was_filled_before: Callable[[int], bool]
) -> int | None:
    """Return the column that the grades go in, or None if the export has no column for grades.

    A column that holds formulas, or values that arena did not write, is never chosen.
    """
    titles = table.layout.header.cells
    roster_columns = {column for columns in table.layout.columns.values() for column in columns}
    others = [column for column, title in enumerate(titles) if title and column not in roster_columns]
    general = _general_grade_columns(table, others)
    names = {column: _assignment_name(titles[column]) for column in others}
    by_name = [column for column in others if letters_and_digits(names[column]) in map(letters_and_digits, hints)]
    keywords = _BOT_ASSIGNMENT_WORDS | {
        word for hint in hints for word in normalised_words(hint) if len(word) > len("game")
    }
    by_keyword = [
        column
        for column in others
        if keywords.intersection(normalised_words(names[column]))
        and (column in general or not _NON_GRADE_TITLE.search(letters_and_digits(titles[column])))
    ]
    filled_before = [column for column in others if was_filled_before(column)]
    candidates = sorted({*filled_before, *by_name}) or by_keyword or general
    if not candidates:
        if _BRIGHTSPACE_LAST_TITLE in map(letters_and_digits, titles):
            raise InputError(f"{path} has no column of points. Make the grade item in Brightspace, and export it.")
        return None
    formulas = table.layout.sheet.formula_cells()

    def is_free(column: int) -> bool:
        if any((row.line, column) in formulas for row, _ in table.students):
            return False
        return column in filled_before or not any(holds_value(row.cell(column)) for row, _ in table.students)

    if len(candidates) == 1:
        [column] = candidates
        _refuse_scale(table, column, path)
        if is_free(column):
            return column
        raise InputError(
            f"Which column of {path} is for these grades? '{titles[column]}' already holds values or formulas. To "
            f"overwrite them, add --column '{names[column]}'. To keep them, add an empty column called "
            f"'{one_line(hints[0])}'."
        )
    example = names[next(filter(is_free, candidates), candidates[0])]
    listed = format_list([titles[column] for column in sorted({*candidates, *general})], 30)
    raise InputError(f"Which column of {path} is for these grades: {listed}? Name it, as in --column '{example}'.")


def _general_grade_columns(table: RosterTable, columns: Sequence[int]) -> list[int]:
    """Return the columns that may be for any grades. Four tests are tried, and the first that finds any decides."""
    titles = table.layout.header.cells
    assignments = [
        column
        for column in columns
        if _match_assignment_title(titles[column]) and not _TOTAL_TITLE.fullmatch(titles[column])
    ]
    with_grade_title = [
        column
        for column in columns
        if letters_and_digits(_MAXIMUM_IN_TITLE.sub("", titles[column][:300])) in _GRADE_TITLES.split()
    ]
    # In Moodle's grading worksheet, in any language, the grade is in the column before its maximum.
    before_maximum = [column for column in columns if _is_maximum_column(table, column + 1)]
    empty = []
    for column in columns:
        if any(row.cell(column) for row, _ in table.students):
            continue
        if not find_known_columns([titles[column]]) and not _NON_GRADE_TITLE.search(letters_and_digits(titles[column])):
            empty.append(column)
    return assignments or with_grade_title or before_maximum or empty


def _refuse_scale(table: RosterTable, column: int, path: Path) -> None:
    """Raise InputError if the column takes words from a scale. Moodle then lists them in place of the maximum."""
    values = {row.cell(column + 1) for row, _ in table.students}
    scale = min(values)
    is_roster_column = any(column + 1 in columns for columns in table.layout.columns.values())
    if len(values) > 1 or not holds_value(scale) or _is_number(scale) or is_roster_column:
        return
    has_scale_title = letters_and_digits(table.layout.header.cell(column + 1)) in _SCALE_TITLES
    if has_scale_title or (_is_moodle_worksheet(table) and len(scale.split()) > 1 and not _has_maximum_column(table)):
        raise InputError(
            f"{path} grades this assignment on a scale ({one_line(scale[:100])}), so Moodle would skip every number. "
            "In the assignment's settings, set the grade's type to Point, and export the worksheet again."
        )


def _has_maximum_column(table: RosterTable) -> bool:
    return any(_is_maximum_column(table, column) for column in range(len(table.layout.header.cells)))


def _is_moodle_worksheet(table: RosterTable) -> bool:
    return any(moodle.NAME in dict(student.platform_ids) for _, student in table.students)


def _points_possible(table: RosterTable, column: int) -> float | None:
    """Return the column's maximum grade, from its title, the row of maximums or the next column. It may be unknown."""
    titles = table.layout.header.cells
    match = _match_assignment_title(titles[column])
    max_in_title = match.groupdict().get("max") if match else None
    if max_in_title:
        return parse_decimal(max_in_title)
    if table.max_points_row:
        return parse_decimal(table.max_points_row.cell(column))
    if _is_maximum_column(table, column + 1):
        first_row, _ = table.students[0]
        return parse_decimal(first_row.cell(column + 1))
    typed = _MAXIMUM_IN_TITLE.search(titles[column][:300])
    return parse_decimal(typed[1] or typed[2]) if typed else None


def _find_named_column(name: str, titles: Sequence[str], table: RosterTable, path: Path) -> int:
    """Return the one column with this title or assignment name. Raise InputError if it identifies the students."""
    exact = [column for column, title in enumerate(titles) if letters_and_digits(title) == letters_and_digits(name)]
    matches = exact or [
        column
        for column, title in enumerate(titles)
        if letters_and_digits(_assignment_name(title)) == letters_and_digits(name)
    ]
    if len(matches) != 1 or not letters_and_digits(name):
        problem = "several columns" if matches else "no column"
        all_titles = format_list([title for title in titles if title], 30)
        hint = "" if matches else did_you_mean(name, [*map(_assignment_name, titles)])
        raise InputError(f"{path} has {problem} called '{one_line(name)}'.{hint} Its columns are: {all_titles}.")
    if any(matches[0] in columns for columns in table.layout.columns.values()):
        raise InputError(f"The column '{titles[matches[0]]}' of {path} says who each student is. Name another.")
    return matches[0]


def _is_maximum_column(table: RosterTable, column: int) -> bool:
    """Return whether the column holds the maximum grade.

    It must have the same number in every row. Either its title says that it is a maximum, or it is in Moodle's grading
    worksheet and has two decimals.
    """
    values = {row.cell(column) for row, _ in table.students}
    has_maximum_title = _MAXIMUM_TITLE.match(letters_and_digits(table.layout.header.cell(column)))
    has_decimals = all(re.fullmatch(r"\d+[.,]\d\d", value) for value in values)
    return (
        len(values) == 1
        and _is_number(min(values))
        and bool(has_maximum_title or (_is_moodle_worksheet(table) and has_decimals))
    )


def _match_assignment_title(title: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(title[:300]) for pattern in _ASSIGNMENT_TITLES)), None)


def _assignment_name(title: str) -> str:
    """Return the name of the assignment in a column's title, or the whole title if it is not an assignment's."""
    match = _match_assignment_title(title)
    return (match["name"] or match["plain"]) if match else title


def _is_number(cell: str) -> bool:
    return parse_decimal(cell) is not None
