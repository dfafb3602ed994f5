"""Find the table in a roster's sheet: its header row, and what each column means."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import did_you_mean, format_list, letters_and_digits, one_line
from arena.league.model import RosterRules
from arena.league.platforms.moodle import participant_number
from arena.league.roster.headers import Columns, find_known_columns
from arena.league.roster.sheet import Row, Sheet, read_sheets
from arena.league.roster.student import MAX_TEAM_SIZE

_MAX_ROWS_SEARCHED_FOR_HEADER = 30
_IDENTIFYING_FIELDS = {"id", "name", "first", "last", "team", "login"}
_FIELD_DESCRIPTIONS = {"id": "ids", "name": "names", "first": "names", "last": "names", "login": "logins or addresses"}

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_NUMBER = re.compile(r"#?[A-Za-z]{0,4}-?\d{4,12}[A-Za-z]?")
_LOGIN = re.compile(r"#?[a-z][a-z0-9._-]{1,38}")
_NAME = re.compile(r"[^\W\d_]+([ ,.'\u2019-]+[^\W\d_]+)*\.?")
_MAJORITY_SHARE = 0.8


@dataclass(frozen=True)
class Layout:
    """A layout says where a sheet's header is, and which columns hold each field."""

    sheet: Sheet
    header: Row
    columns: Columns
    notes: tuple[str, ...] = ()
    unread_team_columns: tuple[int, ...] = ()
    """These columns look like teams, but their titles are not known."""

    @property
    def body(self) -> list[Row]:
        return [row for row in self.sheet.rows if row.line > self.header.line]


def find_layout(path: Path, rules: RosterRules, strict: bool = True) -> Layout:
    """Read the roster file, and return the layout of the sheet that looks most like a roster.

    If `strict` is true, raise InputError if the file lacks the sheet or a column that the league names.
    """
    sheets = read_sheets(path)
    if rules.sheet and (
        named_sheets := [
            sheet for sheet in sheets if letters_and_digits(sheet.title) == letters_and_digits(rules.sheet)
        ]
    ):
        sheets = named_sheets
    elif rules.sheet and strict:
        titles = format_list([sheet.title for sheet in sheets if sheet.title]) or "none, because it is not a workbook"
        raise InputError(f"{path} has no sheet '{one_line(rules.sheet)}'. Its sheets are: {titles}.")
    layouts = [layout for sheet in sheets if (layout := _find_sheet_layout(sheet, rules.columns))]
    best = max(layouts, key=_layout_quality, default=None)
    if strict:
        _require_named_columns(path, best.header.cells if best else [], rules.columns)
    if best is None:
        raise InputError(
            f"{path}: no row names the columns. Add a header such as `id,name` or `id,name,team`, or name its own "
            "in the league file: `roster: {file: ..., columns: {id: TITLE, name: TITLE}}`."
        )
    notes = [*best.notes]
    if others := [layout.sheet.title for layout in layouts if layout.sheet.title != best.sheet.title]:
        notes.append(
            f"Only the sheet '{best.sheet.title}' is read, and not {format_list(others)}. `sheet` chooses another."
        )
    if not rules.teams:
        return Layout(best.sheet, best.header, _without(best.columns, "team"), tuple(notes))
    unread_columns = _find_unread_team_columns(best)
    for title in map(best.header.cell, unread_columns):
        notes.append(f"The column '{title}' is not read. If it holds teams, add `teams: {title}` to the league file.")
    return Layout(best.sheet, best.header, best.columns, tuple(notes), unread_columns)


def _find_sheet_layout(sheet: Sheet, league_titles: Mapping[str, tuple[str, ...]]) -> Layout | None:
    rows = sheet.rows[:_MAX_ROWS_SEARCHED_FOR_HEADER]
    header = max(rows, key=lambda row: len(_find_columns_by_title(row.cells, league_titles)), default=None)
    columns = _find_columns_by_title(header.cells, league_titles) if header else {}
    # A student's row is not the header just because it holds one known word, such as a team called Team.
    if header is None or not columns or (len(columns) == 1 and header is not rows[0] and _holds_data(header)):
        header, columns = _guess_header(rows), {}
    if header is None:
        return None
    guessed = _guess_columns(columns, len(header.cells), [row for row in sheet.rows if row.line > header.line])
    notes = []
    for field, guessed_columns in guessed.items():
        for column in guessed_columns:
            title = header.cells[column]
            notes.append(f"From its contents, the column '{title}' is read as {_FIELD_DESCRIPTIONS[field]}.")
    columns = {field: [*columns.get(field, ()), *guessed.get(field, ())] for field in columns | guessed}
    return Layout(sheet, header, columns, tuple(notes)) if columns.keys() & _IDENTIFYING_FIELDS else None


def _guess_header(rows: Sequence[Row]) -> Row | None:
    """Return the fullest row above the first row of data, or None if it is less full than that row of data.

    A row of data is one that holds an email address or a number.
    """
    above = list(takewhile(lambda row: not _holds_data(row), rows))
    if not 0 < len(above) < len(rows):
        return None
    header = max(above, key=_count_filled_cells)
    return header if _count_filled_cells(header) >= _count_filled_cells(rows[len(above)]) else None


def _holds_data(row: Row) -> bool:
    return any(map(_is_data, row.cells))


def _count_filled_cells(row: Row) -> int:
    return sum(map(bool, row.cells))


def _find_columns_by_title(cells: Sequence[str], league_titles: Mapping[str, tuple[str, ...]]) -> Columns:
    """Return each field's columns, if this row is the header.

    The titles that the league file gives take priority over those that arena knows.
    """
    titles = [letters_and_digits(cell) for cell in cells]
    chosen: Columns = {}
    for field, wanted_titles in league_titles.items():
        positions = [
            titles.index(letters_and_digits(title)) for title in wanted_titles if letters_and_digits(title) in titles
        ]
        if positions:
            chosen[field] = positions
    taken = {column for positions in chosen.values() for column in positions}
    recognised: Columns = {}
    for field, positions in find_known_columns(cells).items():
        recognised[field] = [column for column in positions if column not in taken]
    if chosen.keys() & {"name", "first", "last"}:
        recognised = _without(recognised, "name", "first", "last")
    # If the league chooses the column of ids, any other such column still helps to match, as a login does.
    other_ids = recognised.get("id", []) if "id" in chosen else []
    logins = chosen.get("login", []) + other_ids + recognised.get("login", [])
    columns = recognised | chosen | {"login": logins}
    return {field: positions for field, positions in columns.items() if positions}


def _without(columns: Columns, *fields: str) -> Columns:
    return {field: positions for field, positions in columns.items() if field not in fields}


def _layout_quality(layout: Layout) -> tuple[bool, int, int]:
    """Return a sort key: whether there are rows, how many columns were not guessed, and how many were found in all."""
    column_count = sum(map(len, layout.columns.values()))
    return bool(layout.body), column_count - len(layout.notes), column_count


def _require_named_columns(path: Path, titles: Sequence[str], league_titles: Mapping[str, tuple[str, ...]]) -> None:
    for wanted_titles in league_titles.values():
        for wanted in wanted_titles:
            if letters_and_digits(wanted) not in map(letters_and_digits, titles):
                available = (
                    f" Its columns are: {format_list([title for title in titles if title], 30)}." if titles else ""
                )
                raise InputError(f"{path} has no column '{one_line(wanted)}'.{did_you_mean(wanted, titles)}{available}")


def _find_unread_team_columns(layout: Layout) -> tuple[int, ...]:
    if "team" in layout.columns:
        return ()
    taken = {column for columns in layout.columns.values() for column in columns}
    return tuple(
        column
        for column, title in enumerate(layout.header.cells)
        if title and column not in taken and _may_hold_teams([row.cell(column) for row in layout.body])
    )


def _is_data(cell: str) -> bool:
    """Return whether the cell holds an email address or a number, and so cannot be a column's title."""
    return bool(_EMAIL.fullmatch(cell) or _NUMBER.fullmatch(cell) or participant_number(cell))


def _guess_columns(titled: Columns, width: int, rows: Sequence[Row]) -> Columns:
    """Recognise the remaining columns by their contents, for headers in a language that arena does not know.

    A column of addresses is always taken. Any other kind is taken only if no header named one.
    """
    taken = {column for columns in titled.values() for column in columns}
    remaining: dict[int, list[str]] = {}
    for column in range(width):
        if column in taken:
            continue
        values = [row.cell(column) for row in rows if row.cell(column)]
        if values and len(values) >= len(rows) / 2:
            remaining[column] = values

    def take(fits: Callable[[str], object], min_distinct_share: float, max_columns: int) -> list[int]:
        fitting_columns = [
            column for column, values in remaining.items() if _most_values_fit(fits, values, min_distinct_share)
        ][:max_columns]
        for column in fitting_columns:
            del remaining[column]
        return fitting_columns

    guessed = {
        "login": take(participant_number, 1, max_columns=1) + take(_EMAIL.fullmatch, _MAJORITY_SHARE, max_columns=2)
    }
    if not titled.keys() & {"id", "login"} or not titled.keys() & {"name", "first", "last"}:
        if "id" not in titled:
            guessed["id"] = take(_NUMBER.fullmatch, 1, max_columns=1)
        if "login" not in titled:
            guessed["login"] += take(_LOGIN.fullmatch, 1, max_columns=1)
    if not titled.keys() & {"name", "first", "last"}:
        names = take(lambda cell: _NAME.fullmatch(cell) and not cell.islower(), 0.5, max_columns=2)
        if len(names) == 2 and names[1] == names[0] + 1 and not _has_full_names(names[0], rows):
            guessed |= {"first": names[:1], "last": names[1:]}
        else:
            guessed["name"] = names[:1]
    return {field: columns for field, columns in guessed.items() if columns}


def _may_hold_teams(values: Sequence[str]) -> bool:
    """Return whether the values are words that a few students each share, unlike grades or dates."""
    sizes = Counter(value for value in values if value).values()
    is_words = all(
        re.search(r"[^\W\d_]{2}", value) and not re.search(r"20\d\d|\d:\d", value) for value in values if value
    )
    most_are_shared = sum(size > 1 for size in sizes) > len(sizes) / 2
    return is_words and len(sizes) > 2 and max(sizes) <= MAX_TEAM_SIZE and most_are_shared


def _has_full_names(column: int, rows: Sequence[Row]) -> bool:
    return sum(" " in row.cell(column) for row in rows) >= _MAJORITY_SHARE * len(rows)


def _most_values_fit(fits: Callable[[str], object], values: Sequence[str], min_distinct_share: float) -> bool:
    fitting = [value for value in values if len(value) <= 100 and fits(value)]
    return len(fitting) >= _MAJORITY_SHARE * len(values) and len(set(fitting)) >= min_distinct_share * len(fitting)
