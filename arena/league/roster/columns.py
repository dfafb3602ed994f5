"""Finds the table in a sheet: its header, and what each column means."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import listing, one_line, squash, suggestion
from arena.league.model import RosterRules
from arena.league.platforms.moodle import participant_in
from arena.league.roster.headers import Columns, known_columns
from arena.league.roster.sheet import Row, Sheet, read_sheets

_HEADER_WITHIN = 30
_SAYS_WHO = {"id", "name", "first", "last", "team", "login"}
_MEANINGS = {"id": "ids", "name": "names", "first": "names", "last": "names", "login": "logins or addresses"}

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_NUMBER = re.compile(r"#?[A-Za-z]{0,4}-?\d{4,12}[A-Za-z]?")
_LOGIN = re.compile(r"#?[a-z][a-z0-9._-]{1,38}")
_NAME = re.compile(r"[^\W\d_]+([ ,.'\u2019-]+[^\W\d_]+)*\.?")
_MOST = 0.8
_LARGEST_TEAM = 6


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    header: Row
    columns: Columns
    notes: tuple[str, ...] = ()

    @property
    def body(self) -> list[Row]:
        return [row for row in self.sheet.rows if row.line > self.header.line]


def find_layout(path: Path, rules: RosterRules, strictly: bool = True) -> Layout:
    """Unless `strictly`, the file need not have the sheet and the columns that the league names."""
    sheets = read_sheets(path)
    if rules.sheet and (named := [sheet for sheet in sheets if squash(sheet.title) == squash(rules.sheet)]):
        sheets = named
    elif rules.sheet and strictly:
        titles = listing([sheet.title for sheet in sheets if sheet.title]) or "none, since it is no workbook"
        raise InputError(f"{path} has no sheet '{one_line(rules.sheet)}'. Its sheets are: {titles}.")
    layouts = [layout for sheet in sheets if (layout := _layout_of(sheet, rules.columns))]
    best = max(layouts, key=_merit, default=None)
    if strictly:
        _require_named_columns(path, best.header.cells if best else [], rules.columns)
    if best is None:
        raise InputError(
            f"{path}: no row names the columns. Add a header such as `id,name` or `id,name,team`, or name its own "
            "in the league file: `roster: {file: ..., columns: {id: TITLE, name: TITLE}}`."
        )
    notes = [*best.notes]
    if others := [layout.sheet.title for layout in layouts if layout.sheet.title != best.sheet.title]:
        notes.append(
            f"Only the sheet '{best.sheet.title}' is read, and not {listing(others)}. `sheet` chooses another."
        )
    if not rules.teams:
        return Layout(best.sheet, best.header, _without(best.columns, "team"), tuple(notes))
    return Layout(best.sheet, best.header, best.columns, (*notes, *_on_unread_teams(best)))


def _layout_of(sheet: Sheet, named: Mapping[str, tuple[str, ...]]) -> Layout | None:
    rows = sheet.rows[:_HEADER_WITHIN]
    header = max(rows, key=lambda row: len(_titled_columns(row.cells, named)), default=None)
    columns = _titled_columns(header.cells, named) if header else {}
    # One known word among a student's cells, such as a team called Team, makes no header.
    if header is None or not columns or (len(columns) == 1 and header is not rows[0] and _holds_data(header)):
        header, columns = _above_the_data(rows), {}
    if header is None:
        return None
    guessed = _guess_columns(columns, len(header.cells), [row for row in sheet.rows if row.line > header.line])
    notes = tuple(
        f"By what it holds, the column '{header.cells[column]}' is taken for {_MEANINGS[field]}."
        for field, found in guessed.items()
        for column in found
    )
    columns = {field: [*columns.get(field, ()), *guessed.get(field, ())] for field in columns | guessed}
    return Layout(sheet, header, columns, notes) if columns.keys() & _SAYS_WHO else None


def _above_the_data(rows: Sequence[Row]) -> Row | None:
    """The fullest row above the first that holds an address or a number, if it is as full as that."""
    above = list(takewhile(lambda row: not _holds_data(row), rows))
    if not 0 < len(above) < len(rows):
        return None
    header = max(above, key=_width)
    return header if _width(header) >= _width(rows[len(above)]) else None


def _holds_data(row: Row) -> bool:
    return any(map(_is_data, row.cells))


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _titled_columns(cells: Sequence[str], named: Mapping[str, tuple[str, ...]]) -> Columns:
    """What the league names outranks what arena knows."""
    titles = [squash(cell) for cell in cells]
    chosen = {
        field: [titles.index(squash(t)) for t in wanted if squash(t) in titles] for field, wanted in named.items()
    }
    chosen = {field: columns for field, columns in chosen.items() if columns}
    taken = {column for columns in chosen.values() for column in columns}
    known = {field: [c for c in columns if c not in taken] for field, columns in known_columns(cells).items()}
    if chosen.keys() & {"name", "first", "last"}:
        known = _without(known, "name", "first", "last")
    others = [*(known.get("id", ()) if "id" in chosen else ()), *known.get("login", ())]
    columns = known | chosen | {"login": [*chosen.get("login", ()), *others]}
    return {field: found for field, found in columns.items() if found}


def _without(columns: Columns, *fields: str) -> Columns:
    return {field: found for field, found in columns.items() if field not in fields}


def _merit(layout: Layout) -> tuple[bool, int, int]:
    found = sum(map(len, layout.columns.values()))
    return bool(layout.body), found - len(layout.notes), found


def _require_named_columns(path: Path, titles: Sequence[str], named: Mapping[str, tuple[str, ...]]) -> None:
    for wanted in (title for each in named.values() for title in each):
        if squash(wanted) not in map(squash, titles):
            known = f" Its columns are: {listing([title for title in titles if title], 30)}." if titles else ""
            raise InputError(f"{path} has no column '{one_line(wanted)}'.{suggestion(wanted, titles)}{known}")


def _on_unread_teams(layout: Layout) -> list[str]:
    if "team" in layout.columns:
        return []
    taken = {column for columns in layout.columns.values() for column in columns}
    return [
        f"The column '{title}' is not read. If it holds teams, add `teams: {title}` to the league file."
        for column, title in enumerate(layout.header.cells)
        if title and column not in taken and _may_hold_teams([row.cell(column) for row in layout.body])
    ]


def _is_data(cell: str) -> bool:
    """Whether no header could be so."""
    return bool(_EMAIL.fullmatch(cell) or _NUMBER.fullmatch(cell) or participant_in(cell))


def _guess_columns(known: Columns, width: int, rows: Sequence[Row]) -> Columns:
    """Recognise the remaining columns by their contents, for headers in a language that arena does not know.

    A column of addresses is always taken. Any other kind is taken only if no header named one.
    """
    taken = {column for columns in known.values() for column in columns}
    free = {
        column: values
        for column in range(width)
        if column not in taken and (values := [row.cell(column) for row in rows if row.cell(column)])
        if len(values) >= len(rows) / 2
    }

    def take(fits: Callable[[str], object], distinct: float, most: int) -> list[int]:
        found = [column for column, values in free.items() if _mostly(fits, values, distinct)][:most]
        for column in found:
            del free[column]
        return found

    guessed = {"login": take(participant_in, 1, most=1) + take(_EMAIL.fullmatch, _MOST, most=2)}
    if not known.keys() & {"id", "login"} or not known.keys() & {"name", "first", "last"}:
        guessed["id"] = [] if "id" in known else take(_NUMBER.fullmatch, 1, most=1)
        guessed["login"] += [] if "login" in known else take(_LOGIN.fullmatch, 1, most=1)
    if not known.keys() & {"name", "first", "last"}:
        names = take(lambda cell: _NAME.fullmatch(cell) and not cell.islower(), 0.5, most=2)
        if len(names) == 2 and names[1] == names[0] + 1 and not _has_whole_names(names[0], rows):
            guessed |= {"first": names[:1], "last": names[1:]}
        else:
            guessed["name"] = names[:1]
    return {field: columns for field, columns in guessed.items() if columns}


def _may_hold_teams(values: Sequence[str]) -> bool:
    """Words that a few students each share, which a grade or a date is not."""
    sizes = Counter(value for value in values if value).values()
    is_words = all(
        re.search(r"[^\W\d_]{2}", value) and not re.search(r"20\d\d|\d:\d", value) for value in values if value
    )
    most_are_shared = sum(size > 1 for size in sizes) > len(sizes) / 2
    return is_words and len(sizes) > 2 and max(sizes) <= _LARGEST_TEAM and most_are_shared


def _has_whole_names(column: int, rows: Sequence[Row]) -> bool:
    return sum(" " in row.cell(column) for row in rows) >= _MOST * len(rows)


def _mostly(fits: Callable[[str], object], values: Sequence[str], distinct: float) -> bool:
    fitting = [value for value in values if len(value) <= 100 and fits(value)]
    return len(fitting) >= _MOST * len(values) and len(set(fitting)) >= distinct * len(fitting)
