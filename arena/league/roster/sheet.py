"""Read a CSV file or a workbook as rows of text, and write it back with only a few cells changed."""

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

from arena.common.decoding import detect_encoding
from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.text import one_line

MAX_BYTES = 5 * MB

_MAX_UNPACKED_BYTES = 100 * MB
_MAX_ROWS = 20_000
_MAX_COLUMNS = 1000
_SEPARATORS = ",;\t|"
_EXCEL_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_GARBLED_NAME = re.compile("[a-z][ŽŸŠŒ]|[A-Z][ŽŸŠŒ‡‰][a-z]|[a-z][‡‰™•][a-z]|ƒ[a-z]")
"""This matches a Mac Roman name that was decoded as Windows-1252, such as `ZoŽ` for Zoé.

Such a student would match no submission.
"""


class Row(NamedTuple):
    line: int
    """This is the line number. If a cell spans several lines, it is the number of the last."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


Changes = Mapping[tuple[int, int], float | str]
"""Changes give the new values of cells, by line and column."""


@dataclass(frozen=True)
class TextSheet:
    rows: list[Row]
    """Blank rows are left out."""
    data: bytes
    separator: str
    title = ""

    def formula_cells(self) -> set[tuple[int, int]]:
        """Return the line and the column of each cell that holds a formula."""
        return {(row.line, column) for row in self.rows for column, cell in enumerate(row.cells) if cell[:1] == "="}

    def encode_with_changes(self, changes: Changes) -> bytes:
        """Return the file's bytes with these cells changed, and with everything else exactly as it was."""
        encoding = detect_encoding(self.data)
        records = dict(_raw_records(self.data.decode(encoding), self.separator))
        decimal_mark = self._decimal_mark()
        for (line, column), value in changes.items():
            text = value if isinstance(value, str) else f"{value:.10g}".replace(".", decimal_mark)
            records[line] = self._with_cell(records[line], column, text)
        return "".join(records.values()).encode(encoding)

    def _decimal_mark(self) -> str:
        marks = []
        for row in self.rows:
            for cell in row.cells:
                if match := re.fullmatch(r"\d+([.,])\d\d?", cell):
                    marks.append(match[1])
        if marks:
            return max(".,", key=marks.count)
        return "," if self.separator == ";" else "."

    def _with_cell(self, record: str, column: int, text: str) -> str:
        body = record.rstrip("\r\n\x1a")
        separator = re.escape(self.separator)
        cells = re.findall(
            rf'(\ufeff? *"(?:[^"]|"")*"[^{separator}]*|[^{separator}]*){separator}', body + self.separator
        )
        nearest_cell = cells[min(column, len(cells) - 1)]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = f'"{text}"' if nearest_cell.lstrip().startswith('"') or self.separator in text else text
        return self.separator.join(cells) + record[len(body) :]


@dataclass(frozen=True)
class Worksheet:
    rows: list[Row]
    data: bytes
    title: str

    def formula_cells(self) -> set[tuple[int, int]]:
        """Return the line and the column of each cell that holds a formula. Its text in `rows` may be empty."""
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):
            sheet = load_workbook(io.BytesIO(self.data), read_only=True)[self.title]
            sheet.reset_dimensions()
            formulas = set()
            for line, cells in enumerate(sheet.iter_rows(max_row=self.rows[-1].line), 1):
                formulas |= {(line, column) for column, cell in enumerate(cells) if cell.data_type == "f"}
            return formulas

    def encode_with_changes(self, changes: Changes) -> bytes:
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(self.data), rich_text=True)
            file = io.BytesIO()
            for (line, column), value in changes.items():
                book[self.title].cell(line, column + 1, value)
            book.save(file)
        return file.getvalue()


Sheet = TextSheet | Worksheet


def read_sheets(path: Path) -> list[Sheet]:
    """Return the sheets of a workbook. For a text file, return one sheet for each possible separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // MB} MB. Is it the right file?")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with _translate_workbook_errors(path):
            return list(_read_worksheets(data, path))
    return list(_read_text_sheets(data, path))


def _read_text_sheets(data: bytes, path: Path) -> Iterator[Sheet]:
    encoding = detect_encoding(data)
    text = data.decode(encoding).rstrip("\x1a")
    is_utf16_without_bom = "\0" in text[:2]
    if is_utf16_without_bom or (encoding == "cp1252" and _GARBLED_NAME.search(text)):
        raise InputError(f'{path} is in an encoding that arena cannot read. Save it as "CSV UTF-8", or as .xlsx.')
    for separator in _SEPARATORS:
        reader = _csv_reader(text, separator)
        try:
            rows = [Row(reader.line_num, [*map(_clean, cells)]) for cells in reader]
        except csv.Error:
            continue
        yield TextSheet([row for row in rows if any(row.cells)], data, separator)


def _csv_reader(text: str, separator: str) -> Any:
    lines = io.StringIO(text.replace("\ufeff", "").replace("\0", ""), newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _raw_records(text: str, separator: str) -> Iterator[tuple[int, str]]:
    """Yield the number of each row's last line, and the row's text exactly as it is written."""
    lines = io.StringIO(text, newline="").readlines()
    reader = _csv_reader(text, separator)
    start = 0
    for _ in reader:
        yield reader.line_num, "".join(lines[start : reader.line_num])
        start = reader.line_num
    yield start + 1, "".join(lines[start:])


@contextmanager
def _translate_workbook_errors(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception:  # On another kind of file, openpyxl raises errors of nearly every kind.
        raise InputError(
            f"{path} is not an .xlsx workbook, or is damaged or has a password. Save or export it as CSV or .xlsx."
        ) from None


def _read_worksheets(data: bytes, path: Path) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # It is slow to import.

    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than {_MAX_UNPACKED_BYTES // MB} MB. Is it the right file?")
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # Some programs store wrong dimensions.
        all_rows = (Row(line, [*map(_cell_text, cells[:_MAX_COLUMNS])]) for line, cells in enumerate(sheet.rows, 1))
        filled_rows = (row for row in islice(all_rows, 2**20) if any(row.cells))
        rows = list(islice(filled_rows, _MAX_ROWS + 1))
        if len(rows) > _MAX_ROWS:
            raise InputError(f"{path} has more than {_MAX_ROWS:,} rows. Is it the right file?")
        yield Worksheet(rows, data, sheet.title)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if value is None:
        return ""
    if isinstance(value, datetime):  # A date without a time is stored as midnight.
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return _clean(str(value))


def _clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    if match := _EXCEL_TEXT.fullmatch(text):
        text = match[1] or match[2] or ""
    return one_line(text)
