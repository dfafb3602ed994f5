"""Recognises a column by what it holds, for headers in a language that arena does not know."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from arena.league.platforms.moodle import participant_in
from arena.league.roster.headers import Columns
from arena.league.roster.sheet import Row

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_NUMBER = re.compile(r"#?[A-Za-z]{0,4}-?\d{4,12}[A-Za-z]?")
_LOGIN = re.compile(r"#?[a-z][a-z0-9._-]{1,38}")
_NAME = re.compile(r"[^\W\d_]+([ ,.'\u2019-]+[^\W\d_]+)*\.?")
_MOST = 0.8
_LARGEST_TEAM = 6


def is_data(cell: str) -> bool:
    """Whether no header could be so."""
    return bool(_EMAIL.fullmatch(cell) or _NUMBER.fullmatch(cell) or participant_in(cell))


def guess_columns(known: Columns, width: int, rows: Sequence[Row]) -> Columns:
    """Among the columns that are left. Addresses are always welcome; the rest only where a header gave none."""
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


def may_hold_teams(values: Sequence[str]) -> bool:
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
