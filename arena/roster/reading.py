"""Reads a class roster as Excel, Numbers, Moodle and Canvas export it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from arena.decoding import decode_text
from arena.errors import InputError
from arena.limits import MB
from arena.text import one_line, squash

MAX_BYTES = 5 * MB

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
# For each field, the headers that mean it, best first, as `squash` spells them.
_HEADERS = {
    "id": "studentid studentnumber studentno idnumber sisuserid numeroetudiant numerodetudiant netudiant noetudiant "
    "numerodidentification matricule matrikelnummer id userid",
    "name": "name fullname student studentname nomcomplet etudiant eleve",
    "first": "firstname givenname forename first prenom vorname",
    "last": "lastname surname familyname last nomdefamille nom nachname",
    "team": "team teamname group groupname equipe groupe",
    "bot": "bot botname submission file filename",
    "alias": "identifier identifiant username login sisloginid email emailaddress adressedecourriel courriel",
}
_NOT_A_STUDENT = ("pointspossible", "studenttest", "teststudent")
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d+)|(\d+)\.0+""")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    """Text, so that leading zeros stay."""
    team: str = ""
    bot: str = ""
    """The submission, where the roster names it outright."""
    aliases: tuple[str, ...] = ()
    """Logins, addresses and the platform's own ids."""

    @property
    def label(self) -> str:
        return self.name or self.id or self.team


def read_roster(path: Path) -> tuple[Student, ...]:
    rows = _read_rows(path)
    header_line, header = _find_header(rows)
    if not header.keys() & {"id", "name", "last", "team"}:
        raise InputError(f"{path}: no row names the columns. Add a header such as `id,name` or `id,name,team`.")
    students: dict[object, tuple[int, Student]] = {}
    heading = next(cells for line, cells in rows if line == header_line)
    for line, cells in rows:
        if line <= header_line or cells == heading or (len(cells) == 1 < len(heading) and cells[0].startswith("#")):
            continue
        if any(cells[len(heading) :]):
            raise InputError(
                f"{path}, line {line}: it has more cells than the header. Quote a name that holds a comma."
            )
        student = _student(cells, header)
        if _ROUNDED.fullmatch(student.id):
            raise InputError(f"{path}, line {line}: a spreadsheet rounded the id to {student.id}. Format it as text.")
        if squash(student.label) and squash(student.name) not in _NOT_A_STUDENT:
            earlier, same = students.setdefault(student.id or student, (line, student))
            if same != student:
                raise InputError(
                    f"{path}, line {line}: the id {student.id} is on line {earlier} too. Keep one of them."
                )
    if not students:
        raise InputError(f"{path} lists no students below its header. Add a row for each.")
    return tuple(student for _, student in students.values())


def _read_rows(path: Path) -> list[tuple[int, list[str]]]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the roster {path}: {error.strerror}.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook. Save or export it as CSV.")
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // MB} MB. Is it the right file?")
    text = decode_text(data).replace("\0", "").rstrip("\x1a")
    readings = []
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            readings.append([(reader.line_num, [*map(_clean, cells)]) for cells in reader if any(map(_clean, cells))])
        except csv.Error:
            continue
    return max(readings, key=lambda rows: sum(map(len, _find_header(rows)[1].values())), default=[])


def _clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    if match := _EXCEL_TEXT.fullmatch(text):
        text = match[1] or match[2] or match[3] or ""
    return one_line(text)


def _find_header(rows: list[tuple[int, list[str]]]) -> tuple[int, dict[str, list[int]]]:
    """The line of the row that names most columns, and for each field its columns, best first."""
    best: tuple[int, dict[str, list[int]]] = (0, {})
    for line, cells in rows[:_HEADER_WITHIN]:
        titles = [squash(cell) for cell in cells]
        found = {
            field: columns
            for field, spellings in _HEADERS.items()
            if (columns := [titles.index(title) for title in spellings.split() if title in titles])
        }
        if len(found) > len(best[1]):
            best = line, found
    return best


def _student(cells: list[str], header: dict[str, list[int]]) -> Student:
    def values(field: str) -> list[str]:
        return [cells[column] for column in header.get(field, ()) if column < len(cells) and cells[column]]

    def value(field: str) -> str:
        return next(iter(values(field)), "")

    # In a German or French roster, `Name` beside a first name is the surname.
    parts = [value("first"), value("last") or value("name")] if value("first") else [value("name") or value("last")]
    name = parts[-1] if value("first") and parts[-1].startswith(f"{parts[0]} ") else " ".join(filter(None, parts))
    return Student(name, value("id"), value("team"), value("bot"), (*values("id")[1:], *values("alias")))
