"""A CSV file or a workbook as rows of text, which can be written back with a few cells changed and nothing else."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.decoding import encoding_of
from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.text import one_line

MAX_BYTES = 5 * MB

_MOST_UNPACKED = 100 * MB
_MOST_ROWS, _MOST_COLUMNS = 20_000, 1000
_SEPARATORS = ",;\t|"
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_GARBLED_NAME = re.compile("[a-z][ŽŸŠŒ]|[A-Z][ŽŸŠŒ‡‰][a-z]|[a-z][‡‰™•][a-z]|ƒ[a-z]")
"""What Windows-1252 makes of a Mac Roman name, such as `ZoŽ` for Zoé. That student would match no submission."""


class Row(NamedTuple):
    line: int
    """Its last, if a cell runs over several."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


Changes = Mapping[tuple[int, int], float | str]
"""By line and column."""


@dataclass(frozen=True)
class TextSheet:
    rows: list[Row]
    """Without the blank ones."""
    data: bytes
    separator: str
    title = ""

    def rewritten(self, changes: Changes) -> bytes:
        encoding = encoding_of(self.data)
        records = dict(_records(self.data.decode(encoding), self.separator))
        decimal_mark = self._decimal_mark()
        for (line, column), value in changes.items():
            text = value if isinstance(value, str) else f"{value:.10g}".replace(".", decimal_mark)
            records[line] = self._with_cell(records[line], column, text)
        return "".join(records.values()).encode(encoding)

    def _decimal_mark(self) -> str:
        marks = [
            match[1] for row in self.rows for cell in row.cells if (match := re.fullmatch(r"\d+([.,])\d\d?", cell))
        ]
        if marks:
            return max(".,", key=marks.count)
        return "," if self.separator == ";" else "."

    def _with_cell(self, record: str, column: int, text: str) -> str:
        body = record.rstrip("\r\n\x1a")
        separator = re.escape(self.separator)
        cells = re.findall(
            rf'(\ufeff? *"(?:[^"]|"")*"[^{separator}]*|[^{separator}]*){separator}', body + self.separator
        )
        beside = cells[min(column, len(cells) - 1)]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = f'"{text}"' if beside.lstrip().startswith('"') or self.separator in text else text
        return self.separator.join(cells) + record[len(body) :]


@dataclass(frozen=True)
class Worksheet:
    rows: list[Row]
    data: bytes
    title: str

    def rewritten(self, changes: Changes) -> bytes:
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):
            book, file = load_workbook(io.BytesIO(self.data), rich_text=True), io.BytesIO()
            for (line, column), value in changes.items():
                book[self.title].cell(line, column + 1, value)
            book.save(file)
        return file.getvalue()


Sheet = TextSheet | Worksheet


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's sheets, or a text as each separator would read it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // MB} MB. Is it the right file?")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with _as_a_workbook(path):
            return list(_worksheets(data, path))
    return list(_readings(data, path))


def _readings(data: bytes, path: Path) -> Iterator[Sheet]:
    encoding = encoding_of(data)
    text = data.decode(encoding).rstrip("\x1a")
    is_utf16_without_a_mark = "\0" in text[:2]
    if is_utf16_without_a_mark or (encoding == "cp1252" and _GARBLED_NAME.search(text)):
        raise InputError(f'{path} is in an encoding that arena cannot read. Save it as "CSV UTF-8", or as .xlsx.')
    for separator in _SEPARATORS:
        reader = _reader(text, separator)
        try:
            rows = [Row(reader.line_num, [*map(_clean, cells)]) for cells in reader]
        except csv.Error:
            continue
        yield TextSheet([row for row in rows if any(row.cells)], data, separator)


def _reader(text: str, separator: str) -> Any:
    lines = io.StringIO(text.replace("\ufeff", "").replace("\0", ""), newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _records(text: str, separator: str) -> Iterator[tuple[int, str]]:
    """Each row exactly as it is written, by its last line."""
    lines, reader, start = io.StringIO(text, newline="").readlines(), _reader(text, separator), 0
    for _ in reader:
        yield reader.line_num, "".join(lines[start : reader.line_num])
        start = reader.line_num
    yield start + 1, "".join(lines[start:])


@contextmanager
def _as_a_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception:  # On another kind of file, openpyxl raises errors of nearly every kind.
        raise InputError(
            f"{path} is no .xlsx workbook, or is damaged or has a password. Save or export it as CSV or .xlsx."
        ) from None


def _worksheets(data: bytes, path: Path) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # Slow to load.

    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MOST_UNPACKED:
        raise InputError(f"{path} unpacks to more than {_MOST_UNPACKED // MB} MB. Is it the right file?")
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        every = (Row(line, [*map(_text_of, cells[:_MOST_COLUMNS])]) for line, cells in enumerate(sheet.rows, 1))
        rows = list(islice((row for row in islice(every, 2**20) if any(row.cells)), _MOST_ROWS + 1))
        if len(rows) > _MOST_ROWS:
            raise InputError(f"{path} has more than {_MOST_ROWS:,} rows. Is it the right file?")
        yield Worksheet(rows, data, sheet.title)


def _text_of(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else _clean(value.isoformat(" ") if isinstance(value, datetime) else str(value))


def _clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    if match := _EXCEL_TEXT.fullmatch(text):
        text = match[1] or match[2] or ""
    return one_line(text)
