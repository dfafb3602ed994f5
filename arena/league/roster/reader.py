"""Reads a class roster as spreadsheets and platforms export it. No row is dropped or merged without a note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import quote, squash
from arena.common.times import read_time
from arena.league.model import League, RosterRules
from arena.league.platforms import moodle
from arena.league.roster.columns import Layout, find_layout
from arena.league.roster.headers import platforms_columns
from arena.league.roster.index import RosterIndex
from arena.league.roster.sheet import Row
from arena.league.roster.student import Roster, Student

_TEST_STUDENTS = ("studenttest", "teststudent")
_SCALES = re.compile(
    r"(max(imum|imal|imale)?)?(points?|punkte|puntos|punti|score|notes?|grade|marks?)"
    r"(possibles?|posibles|max(imum|imale?)?)?|moglichepunkte|bareme|maximum|max|outof"
)
_TOTALS = ("total", "totals", "average", "mean", "moyenne", "summe", "durchschnitt")
_NOTHING = ("", "n/a", "#n/a", "null")
_NO_TEAM = ("none", "noteam", "nogroup", "defaultgroup", "groupepardefaut", "standardgruppe", "grupopordefecto", "na")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class NoStudents(InputError):
    """The roster has only its header."""


@dataclass(frozen=True)
class Listing:
    """A sheet's rows, sorted into students and the rest."""

    layout: Layout
    students: list[tuple[Row, Student]]
    scale: Row | None
    """The row that gives each column's most points."""
    notes: tuple[str, ...]


def read_roster(path: Path, rules: RosterRules) -> Roster:
    return roster_in(read_listing(path, rules), path, rules)


def filled_roster(league: League) -> Roster | None:
    """For a live competition, which can do without one."""
    try:
        return read_roster(league.roster, league.roster_rules) if league.roster else None
    except NoStudents:
        return None


def roster_in(listing: Listing, path: Path, rules: RosterRules) -> Roster:
    kept: dict[object, tuple[Row, Student]] = {}
    notes = list(listing.notes)
    for row, student in listing.students:
        # Rows that give only a name may be namesakes.
        earlier, same = kept.setdefault(student.id or (student if student.aliases else row.line), (row, student))
        if same != student:
            raise InputError(
                f"{path}, line {row.line}: the id {student.id} is on line {earlier.line} too. Keep one of them."
            )
        if earlier is not row:
            notes.append(f"Line {row.line} repeats line {earlier.line}, so {student.label} counts once.")
    students = [student for _, student in kept.values()]
    index = RosterIndex(students)
    for who, submission in rules.matches.items():
        for position in index.rows_called(who, "`matches`"):
            students[position] = replace(students[position], bot=submission)
    return Roster(tuple(students), tuple(f"{path.name}: {note}" for note in notes), rules.ignore)


def read_listing(path: Path, rules: RosterRules, strictly: bool = True) -> Listing:
    layout = find_layout(path, rules, strictly)
    reader, width = _RowReader(layout), len(layout.header.cells)
    students: list[tuple[Row, Student]] = []
    notes, scale = list(layout.notes), None
    for row in layout.body:
        student = reader.student(row)
        is_scale = not students and not student.id and not student.aliases and _SCALES.fullmatch(squash(student.name))
        scale = row if is_scale else scale
        if why := "it gives the points possible" if is_scale else _why_no_student(row, student, layout):
            notes.append(f"Line {row.line} is skipped, since {why}: {quote(', '.join(filter(None, row.cells)), 60)}.")
        elif any(row.cells[width:]) and not layout.sheet.title:
            problem = "it has more cells than the header. Quote a name that holds a comma."
            raise InputError(f"{path}, line {row.line}: {problem}")
        elif rounded := next(filter(_ROUNDED.fullmatch, (student.id, *student.aliases)), None):
            raise InputError(f"{path}, line {row.line}: a spreadsheet rounded the id to {rounded}. Format it as text.")
        else:
            students.append((row, student))
    if not students:
        raise NoStudents(
            f"{path} lists no students below its header. Add a row for each, or use your platform's export."
        )
    return Listing(layout, students, scale, tuple(notes))


def _why_no_student(row: Row, student: Student, layout: Layout) -> str:
    filled = [cell for cell in row.cells if cell]
    if row.cells == layout.header.cells:
        return "it repeats the header"
    if len(filled) == 1 and len(layout.header.cells) > 1 and re.match(r"#(\s|$)|#.*\s", row.cells[0]):
        return "it is a comment"
    if not squash(student.name + student.id + student.team + student.bot + "".join(student.aliases)):
        return "it names nobody"
    if squash(student.name) in _TEST_STUDENTS:
        return "it is the platform's test student"
    only_text = squash(student.name + student.id + "".join(student.aliases))
    return "it is no student" if only_text in _TOTALS or _SCALES.fullmatch(only_text) else ""


class _RowReader:
    def __init__(self, layout: Layout) -> None:
        self._columns = columns = dict(layout.columns)
        self._platforms = platforms_columns(layout.header.cells)
        body = layout.body
        if not any(row.cell(column) for row in body for column in columns.get("id", ())):
            # A worksheet's identifier, a username or an address is then the id.
            filled = [column for column in columns.get("login", ()) if _are_distinct(body, column)]
            columns["id"], columns["login"] = filled[:1], [c for c in columns.get("login", ()) if c not in filled[:1]]

    def student(self, row: Row) -> Student:
        ids, logins = ([*map(_as_text, self._values(row, field))] for field in ("id", "login"))
        participants = [(moodle.NAME, number) for cell in (*ids, *logins) if (number := moodle.participant_in(cell))]
        others = [(name, _as_text(row.cell(column))) for name, column in self._platforms.items() if row.cell(column)]
        team = _as_text(self._value(row, "team"))
        return Student(
            name=self._name(row),
            id=next(iter(ids), ""),
            team="" if squash(team) in _NO_TEAM else team,
            bot=self._value(row, "bot"),
            aliases=(*ids[1:], *logins),
            platform_ids=(*participants[:1], *others),
            submitted=read_time(self._value(row, "submitted")),
        )

    def _name(self, row: Row) -> str:
        first, last, whole = (self._value(row, field) for field in ("first", "last", "name"))
        if not first:  # `Name` beside a surname may be the first name.
            return f"{whole} {last}".strip() if squash(last) not in squash(whole) else whole
        last = last or whole  # In a German or French roster, `Name` beside a first name is the surname.
        return last if last.startswith(f"{first} ") else f"{first} {last}".strip()

    def _value(self, row: Row, field: str) -> str:
        return next(self._values(row, field), "")

    def _values(self, row: Row, field: str) -> Iterator[str]:
        cells = (row.cell(column) for column in self._columns.get(field, ()))
        return (cell for cell in cells if cell.lower() not in _NOTHING and (field == "name" or squash(cell)))


def _are_distinct(rows: list[Row], column: int) -> bool:
    """But for rows that are repeated whole."""
    values = [cells[column] for cells in {tuple(row.cells) for row in rows} if cells[column:] and cells[column]]
    return 0 < len(values) == len(set(values))


def _as_text(cell: str) -> str:
    """Without Brightspace's `#`, or the decimals that a spreadsheet gave a number."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell.removeprefix("#"))
