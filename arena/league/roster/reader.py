"""Read a class roster as spreadsheets and learning platforms export it.

No row is dropped or merged without a note.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import letters_and_digits, quote
from arena.common.times import parse_time_column
from arena.league.model import League, RosterRules
from arena.league.platforms import moodle
from arena.league.roster.columns import Layout, find_layout
from arena.league.roster.headers import TEAM_TITLES, find_platform_id_columns
from arena.league.roster.index import RosterIndex
from arena.league.roster.sheet import Row
from arena.league.roster.student import Roster, Student

_TEST_STUDENTS = ("studenttest", "teststudent")
_MAX_POINTS_LABEL = re.compile(
    r"(max(imum|imal|imale)?)?(points?|punkte|puntos|punti|score|notes?|grade|marks?)"
    r"(possibles?|posibles|max(imum|imale?)?)?|moglichepunkte|bareme|maximum|max|outof"
)
_SUMMARY_LABELS = ("total", "totals", "average", "mean", "moyenne", "summe", "durchschnitt")
_EMPTY_VALUES = ("", "n/a", "#n/a", "null")
_NO_TEAM = ("none", "noteam", "nogroup", "na")
# This matches the status of a student who sent something, as `letters_and_digits` spells it.
_SENT_STATUS = re.compile(
    r"submitted|draft|reopened|(un)?graded|needsgrading|turnedin|late|remis|rendu|brouillon|(zurbewertung)?abgegeben"
    r"|entwurf|enviad|entregad|borrador|consegnat|bozza|rascunho|ingestuurd|ingeleverd"
)
_YES = ("yes", "y", "x", "true", "oui", "ja", "si", "sim")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class NoStudentsError(InputError):
    """The roster has only its header."""


@dataclass(frozen=True)
class RosterTable:
    """A roster table holds the rows of a sheet, separated into students and other rows."""

    layout: Layout
    students: list[tuple[Row, Student]]
    max_points_row: Row | None
    """This row gives the maximum points of each column, in a gradebook that has such a row."""
    notes: tuple[str, ...]


def read_roster(path: Path, rules: RosterRules) -> Roster:
    return build_roster(read_roster_table(path, rules), path, rules)


def read_optional_roster(league: League) -> Roster | None:
    """Return the league's roster, or None if it has no roster or an empty one. A live competition needs no roster."""
    try:
        return read_roster(league.roster, league.roster_rules) if league.roster else None
    except NoStudentsError:
        return None


def build_roster(table: RosterTable, path: Path, rules: RosterRules) -> Roster:
    """Return the table's students, with repeated rows merged and the league's `matches` applied."""
    first_rows: dict[object, tuple[Row, Student]] = {}
    notes = list(table.notes)
    for row, student in table.students:
        key: object
        if student.id:
            key = student.id
        elif student.aliases:
            key = student
        else:
            key = row.line  # Rows that give only a name may be different students with the same name.
        first_row, first_student = first_rows.setdefault(key, (row, student))
        if first_student != student:
            raise InputError(
                f"{path}, line {row.line}: the id {student.id} is on line {first_row.line} too. Keep one of them."
            )
        if first_row is not row:
            notes.append(f"Line {row.line} repeats line {first_row.line}, so {student.label} counts once.")
    students = [student for _, student in first_rows.values()]
    index = RosterIndex(students)
    for reference, submission in rules.matches.items():
        for position in index.resolve_reference(reference, "`matches`"):
            students[position] = replace(students[position], bot=submission)
    return Roster(tuple(students), tuple(f"{path.name}: {note}" for note in notes), rules.ignore)


def read_roster_table(path: Path, rules: RosterRules, strict: bool = True) -> RosterTable:
    layout = find_layout(path, rules, strict)
    reader = _RowReader(layout, rules, path)
    width = len(layout.header.cells)
    students: list[tuple[Row, Student]] = []
    notes = list(layout.notes)
    max_points_row = None
    for row in layout.body:
        student = reader.student(row)
        has_id = bool(student.id or student.aliases)
        if not students and not has_id and _MAX_POINTS_LABEL.fullmatch(letters_and_digits(student.name)):
            max_points_row = row
            reason = "it gives the points possible"
        else:
            reason = _reason_to_skip(row, student, layout)
        if reason:
            notes.append(
                f"Line {row.line} is skipped, because {reason}: {quote(', '.join(filter(None, row.cells)), 60)}."
            )
        elif any(row.cells[width:]) and not layout.sheet.title:
            problem = "it has more cells than the header. Quote a name that holds a comma."
            raise InputError(f"{path}, line {row.line}: {problem}")
        elif rounded := next(filter(_ROUNDED_NUMBER.fullmatch, (student.id, *student.aliases)), None):
            raise InputError(f"{path}, line {row.line}: a spreadsheet rounded the id to {rounded}. Format it as text.")
        else:
            students.append((row, student))
    if not students:
        raise NoStudentsError(
            f"{path} lists no students below its header. Add a row for each, or use your platform's export."
        )
    return RosterTable(layout, students, max_points_row, tuple(notes))


def _reason_to_skip(row: Row, student: Student, layout: Layout) -> str:
    """Return why the row is not a student, or "" if it is one."""
    filled = [cell for cell in row.cells if cell]
    if row.cells == layout.header.cells:
        return "it repeats the header"
    if len(filled) == 1 and len(layout.header.cells) > 1 and re.match(r"#(\s|$)|#.*\s", row.cells[0]):
        return "it is a comment"
    if not letters_and_digits(student.name + student.id + student.team + student.bot + "".join(student.aliases)):
        return "it names nobody"
    if letters_and_digits(student.name) in _TEST_STUDENTS:
        return "it is the platform's test student"
    only_text = letters_and_digits(student.name + student.id + "".join(student.aliases))
    return "it is not a student" if only_text in _SUMMARY_LABELS or _MAX_POINTS_LABEL.fullmatch(only_text) else ""


class _RowReader:
    def __init__(self, layout: Layout, rules: RosterRules, path: Path) -> None:
        self._layout = layout
        self._columns = columns = dict(layout.columns)
        self._platforms = find_platform_id_columns(layout.header.cells)
        body = layout.body
        if not any(row.cell(column) for row in body for column in columns.get("id", ())):
            # Without ids, the first column of distinct identifiers, usernames or addresses serves as the id.
            logins = columns.get("login", [])
            columns["id"] = [column for column in logins if _are_distinct(body, column)][:1]
            columns["login"] = [column for column in logins if column not in columns["id"]]
        # Only one column gives the teams. Otherwise a student with an empty Team would join their whole lab Group.
        filled_columns = [column for column in columns.get("team", ()) if any(row.cell(column) for row in body)]
        columns["team"] = filled_columns[:1]
        self._has_team_title = any(
            letters_and_digits(layout.header.cell(column)) in TEAM_TITLES for column in columns["team"]
        )
        self._teams_are_stated = self._has_team_title or rules.groups_are_teams or "team" in rules.columns
        times = parse_time_column([self._value(row, "submitted") for row in body])
        self._times = {row.line: row_times for row, row_times in zip(body, times, strict=True)}
        self._extensions = self._read_extensions(path)

    def _read_extensions(self, path: Path) -> dict[int, datetime]:
        """Return the times in a column of extensions or due dates, by line. Raise InputError if one is ambiguous."""
        body = self._layout.body
        extensions = {}
        for row, times in zip(body, parse_time_column([self._value(row, "due") for row in body]), strict=True):
            if times and times[0].date() != times[-1].date():
                raise InputError(
                    f"{path}, line {row.line}: {quote(self._value(row, 'due'))} could be two different days. "
                    "Write the year first, as in 2026-11-06."
                )
            if times:
                extensions[row.line] = times[-1]
        if len(extensions) < len(body):
            return extensions
        # Moodle gives everybody a due date. The earliest is then the assignment's own, and is no extension.
        own_due_date = min((time.date() for time in extensions.values()), default=None)
        return {line: time for line, time in extensions.items() if time.date() != own_due_date}

    def student(self, row: Row) -> Student:
        ids = [_clean_id(cell) for cell in self._values(row, "id")]
        logins = [_clean_id(cell) for cell in self._values(row, "login")]
        numbers = [moodle.participant_number(cell) for cell in ids + logins]
        participants = [(moodle.NAME, number) for number in numbers if number]
        other_ids = [
            (name, _clean_id(row.cell(column))) for name, column in self._platforms.items() if row.cell(column)
        ]
        team = self._team(row)
        times = self._times[row.line]
        extension = moodle.extension_in_status(self._value(row, "status"), is_in_worksheet=bool(participants))
        return Student(
            name=self._name(row),
            id=next(iter(ids), ""),
            team=team,
            bot=self._value(row, "bot"),
            aliases=(*ids[1:], *logins),
            platform_ids=(*participants[:1], *other_ids),
            submitted=times[0] if len(times) == 1 else None,
            possible_times=times if len(times) > 1 else (),
            extended_to=extension or self._extensions.get(row.line),
            record_of_submission=self._record_of_submission(row),
            team_is_stated=self._teams_are_stated or not team,
            unread_group=next(
                (self._quote_cell(row, column) for column in self._layout.unread_team_columns if row.cell(column)), ""
            ),
        )

    def _team(self, row: Row) -> str:
        team = _clean_id(self._value(row, "team"))
        is_placeholder = letters_and_digits(team) in (*_NO_TEAM, *moodle.DEFAULT_GROUPS)
        return "" if is_placeholder or (moodle.is_notice(team) and not self._has_team_title) else team

    def _record_of_submission(self, row: Row) -> str:
        for column in self._columns.get("submitted", ()):
            if any(map(str.isdigit, row.cell(column).strip("0"))) or letters_and_digits(row.cell(column)) in _YES:
                return self._quote_cell(row, column)
        for column in self._columns.get("status", ()):
            if _SENT_STATUS.match(letters_and_digits(row.cell(column))):
                return self._quote_cell(row, column)
        return ""

    def _quote_cell(self, row: Row, column: int) -> str:
        return f"'{row.cell(column)[:100]}' under '{self._layout.header.cell(column)}'"

    def _name(self, row: Row) -> str:
        first, last, whole = (self._value(row, field) for field in ("first", "last", "name"))
        if not first:  # `Name` beside a surname may be the first name.
            return f"{whole} {last}".strip() if letters_and_digits(last) not in letters_and_digits(whole) else whole
        last = last or whole  # In a German or French roster, `Name` beside a first name is the surname.
        return last if last.startswith(f"{first} ") else f"{first} {last}".strip()

    def _value(self, row: Row, field: str) -> str:
        return next(self._values(row, field), "")

    def _values(self, row: Row, field: str) -> Iterator[str]:
        cells = (row.cell(column) for column in self._columns.get(field, ()))
        return (
            cell
            for cell in cells
            if cell.lower() not in _EMPTY_VALUES and (field == "name" or letters_and_digits(cell))
        )


def _are_distinct(rows: list[Row], column: int) -> bool:
    """Return whether the column has values and none is repeated. A row that is repeated in full counts once."""
    distinct_rows = {tuple(row.cells) for row in rows}
    values = [cells[column] for cells in distinct_rows if column < len(cells) and cells[column]]
    return 0 < len(values) == len(set(values))


def _clean_id(cell: str) -> str:
    """Return the id without Brightspace's `#`, and without the `.0` that a spreadsheet adds to a number."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell.removeprefix("#"))
