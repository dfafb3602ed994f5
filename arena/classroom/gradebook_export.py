"""Fill the grades into the gradebook that a teacher exported from their platform. No other cell changes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.classroom.assessment import Grade
from arena.classroom.grade_rows import final_value
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import did_you_mean, format_count, format_list, letters_and_digits, normalised_words, one_line
from arena.league.platforms import moodle
from arena.league.roster.headers import find_known_columns
from arena.league.roster.index import NO_ROWS, RosterIndex, RowSet, normalise_id
from arena.league.roster.reader import RosterTable
from arena.league.roster.student import Student

NEW_COLUMN_TITLE = "Grade"

_MAX_NAMES_SHOWN = 20

EXEMPT_MARKERS = ("ex", "exempt", "excused", "n/a")
"""A cell with one of these texts means that the student is exempt. It is never overwritten."""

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


@dataclass(frozen=True)
class FilledExport:
    data: bytes
    summary: str
    """The summary says how many grades went into which column."""
    problems: list[str]


def fill_export(
    table: RosterTable,
    path: Path,
    grades: Sequence[Grade],
    max_grade: float,
    column_name: str | None,
    hints: Sequence[str],
) -> FilledExport:
    """Return the export with the grades filled in. `table` was read from `path`, and nothing is written.

    The grades go in the column `column_name`. Without one, the column is found by its title, with the help of `hints`:
    the names of the league and of its assignment. If the export has no column for grades, one is added.
    """
    header = table.layout.header
    existing_column = _find_grade_column(table, path, column_name, hints)
    column = len(header.cells) if existing_column is None else existing_column
    changes: dict[tuple[int, int], float | str] = {}
    roster_rows = _match_to_roster(
        [student for _, student in table.students], [grade.match.student for grade in grades]
    )
    if all(roster_row is None for roster_row in roster_rows):
        raise InputError(f"No student in {path} is on the league's roster. Is it this class's export?")
    not_on_roster, ungraded, exempt, replaced = [], [], [], []
    for (row, student), roster_row in zip(table.students, roster_rows, strict=True):
        if roster_row is None:
            not_on_roster.append(student.full_label)
            continue
        old_text = row.cell(column)
        value = final_value(grades[roster_row])
        if old_text.lower() in EXEMPT_MARKERS:
            exempt.append(f"{student.label} ({old_text})")
        elif not isinstance(value, int | float):
            ungraded.append(f"{student.label} (still {old_text})" if old_text else student.label)
        else:
            old_value = parse_decimal(old_text)
            if old_value != value:
                changes[row.line, column] = value
                if old_value is not None:
                    replaced.append(f"{student.label} (from {old_text} to {value:g})")
    not_in_export = [
        grade.match.student.full_label for position, grade in enumerate(grades) if position not in roster_rows
    ]
    groups = (
        (f"In {path.name} but not surely on the roster, so their cells are as they were", not_on_roster),
        (f"On the roster but not surely in {path.name}, so their grades are not in it", not_in_export),
        ("The gradebook exempts them, so their cells are as they were", exempt),
        ("They have no grade, so their cells are as they were", ungraded),
        ("Grades that the gradebook had, and that are replaced", replaced),
    )
    problems = [f"{title}: {format_list(names, _MAX_NAMES_SHOWN)}." for title, names in groups if names]
    if existing_column is None:
        column_title = NEW_COLUMN_TITLE
        empty_cells = {(row.line, column): "" for row in table.layout.body}
        changes = empty_cells | changes | {(header.line, column): NEW_COLUMN_TITLE}
        problems.append(f"{path.name} has no column for grades, so one called '{NEW_COLUMN_TITLE}' is added.")
    else:
        column_title = header.cells[existing_column]
        column_max = _points_possible(table, existing_column)
        if column_max is not None and abs(column_max - max_grade) > 1e-6:
            problems.append(
                f"The column is out of {column_max:g}, but the league's grading gives up to {max_grade:g}, and nothing "
                "is rescaled. Make them agree before you import it."
            )
    filled_count = len(table.students) - len(not_on_roster) - len(ungraded) - len(exempt)
    summary = f"{format_count(filled_count, 'grade')} in the column '{column_title}'"
    notes = [f"{path.name}: {note}" for note in table.notes]
    return FilledExport(table.layout.sheet.encode_with_changes(changes), summary, notes + problems)


def _match_to_roster(exported: Sequence[Student], roster: Sequence[Student]) -> list[int | None]:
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


def _find_grade_column(table: RosterTable, path: Path, column_name: str | None, hints: Sequence[str]) -> int | None:
    """Return the column that the grades go in, or None if the export has no grade column.

    `hints` are the names of the league and of its assignment. Raise InputError if the choice is not clear.
    """
    titles = table.layout.header.cells
    candidates = _candidate_columns(table)
    if column_name is not None:
        return _find_named_column(column_name, titles, table, path)
    if not candidates:
        if _BRIGHTSPACE_LAST_TITLE in map(letters_and_digits, titles):
            raise InputError(f"{path} has no column of points. Make the grade item in Brightspace, and export it.")
        return None
    ungraded = [column for column in candidates if _count_numbers(table, column) == 0]
    by_name = [
        column
        for column in candidates
        if letters_and_digits(_assignment_name(titles[column])) in map(letters_and_digits, hints)
    ]
    keywords = _BOT_ASSIGNMENT_WORDS | {
        word for hint in hints for word in normalised_words(hint) if len(word) > len("game")
    }
    by_keyword = [
        column for column in candidates if keywords.intersection(normalised_words(_assignment_name(titles[column])))
    ]
    if len(candidates) == 1:
        [column] = candidates
        # The only assignment in an export may still be a different one, which has already been graded.
        is_mostly_graded = _count_numbers(table, column) > len(table.students) / 2
        if by_keyword or not is_mostly_graded or not _match_assignment_title(titles[column]):
            return column
    if len(by_name) == 1:
        return by_name[0]
    if len(by_keyword) == 1 and by_keyword[0] in ungraded:
        return by_keyword[0]
    suggested_columns = by_keyword or ungraded or candidates
    example = _assignment_name(titles[suggested_columns[0]])
    raise InputError(
        f"Which column of {path} is for these grades: {format_list([titles[column] for column in candidates], 30)}? "
        f"Name it, as in --column '{example}'."
    )


def _count_numbers(table: RosterTable, column: int) -> int:
    return sum(_is_number(row.cell(column)) for row, _ in table.students)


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
    return None


def _candidate_columns(table: RosterTable) -> list[int]:
    """Return the columns that may be for grades. Four tests are tried, and the first that finds any decides."""
    titles = table.layout.header.cells
    roster_columns = {column for columns in table.layout.columns.values() for column in columns}
    other_columns = [column for column, title in enumerate(titles) if title and column not in roster_columns]
    assignments = [
        column
        for column in other_columns
        if _match_assignment_title(titles[column]) and not _TOTAL_TITLE.fullmatch(titles[column])
    ]
    numeric = [
        column for column in other_columns if all(_could_be_grade(row.cell(column)) for row, _ in table.students)
    ]
    with_grade_title = [column for column in numeric if letters_and_digits(titles[column]) in _GRADE_TITLES.split()]
    # In Moodle's grading worksheet, in any language, the grade is in the column before its maximum.
    before_maximum = [column for column in numeric if _is_maximum_column(table, column + 1)]
    # Numbers under an unknown title could be anything, so such a column is a candidate only if it is empty.
    empty = []
    for column in numeric:
        if any(row.cell(column) for row, _ in table.students):
            continue
        if not find_known_columns([titles[column]]) and not _NON_GRADE_TITLE.search(letters_and_digits(titles[column])):
            empty.append(column)
    return assignments or with_grade_title or before_maximum or empty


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
    is_moodle_worksheet = any(moodle.NAME in dict(student.platform_ids) for _, student in table.students)
    has_maximum_title = _MAXIMUM_TITLE.match(letters_and_digits(table.layout.header.cell(column)))
    has_decimals = all(re.fullmatch(r"\d+[.,]\d\d", value) for value in values)
    return (
        len(values) == 1
        and _is_number(min(values))
        and bool(has_maximum_title or (is_moodle_worksheet and has_decimals))
    )


def _match_assignment_title(title: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(title[:300]) for pattern in _ASSIGNMENT_TITLES)), None)


def _assignment_name(title: str) -> str:
    """Return the name of the assignment in a column's title, or the whole title if it is not an assignment's."""
    match = _match_assignment_title(title)
    return (match["name"] or match["plain"]) if match else title


def _is_number(cell: str) -> bool:
    return parse_decimal(cell) is not None


def _could_be_grade(cell: str) -> bool:
    return cell.lower() in ("", "-", *EXEMPT_MARKERS) or _is_number(cell)
