"""Finds the column of a platform's export that the grades go in, and what it is out of."""

import re
from collections.abc import Sequence
from pathlib import Path

from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import listing, one_line, squash, suggestion, words
from arena.league.platforms import moodle
from arena.league.roster.headers import known_columns
from arena.league.roster.reader import Listing

EXEMPT = ("ex", "exempt", "excused", "n/a")

# An assignment in Canvas, Blackboard and Brightspace. Blackboard's totals are "up to" their points.
_ASSIGNMENTS = (
    re.compile(r"(?P<name>.+) \(\d+\)"),
    re.compile(r"(?P<name>.+?) ?(\[[^\]:]*: ?(?P<most>[\d.,]+)[^\]]*\])? ?\|\d+"),
    re.compile(r"(?P<name>.+?)( Points Grade)? <\w+ MaxPoints: ?(?P<most>[\d.,]+).*>|(?P<plain>.+) Points Grade"),
    re.compile(r"(?:Assignment|Devoir|Aufgabe|Tarea) ?: (?P<name>.+) \((Real|Brut|Punkte)\)"),
)
_A_TOTAL = re.compile(r".*\[[^\]:]*: ?[^\d\s].*\] ?\|\d+|(Weighted )?Total \[.*")
_GRADE = (
    "grade note bewertung calificacion valutazione nota cijfer mark score points totalscore pointsawarded punkte voto"
)
_MOST = re.compile(r"max|bestwertung|pointsavailable|outof|notemax|calificacionmax|valutazionemass|notamax")
_NO_GRADE = re.compile(r"feedback|comment|komment|coment|remar|notes|section|group|status|statut|date|time|id$")
_SAYS_BOT = {"bot", "bots", "arena", "tournament", "tournoi", "turnier"}
_LAST_IN_BRIGHTSPACE = "endoflineindicator"


def find_grade_column(table: Listing, path: Path, named: str | None, hints: Sequence[str]) -> int | None:
    """None if it has none at all. `hints` are what the league and its assignment are called."""
    titles = table.layout.header.cells
    candidates = _candidates(table)
    if named is not None:
        return _named(named, titles, table, path)
    if not candidates:
        if _LAST_IN_BRIGHTSPACE in map(squash, titles):
            raise InputError(f"{path} has no column of points. Make the grade item in Brightspace, and export it.")
        return None
    empty = [column for column in candidates if not any(_number(row.cell(column)) for row, _ in table.students)]
    by_name = [column for column in candidates if squash(_name(titles[column])) in map(squash, hints)]
    telling = _SAYS_BOT | {word for hint in hints for word in words(hint) if len(word) > len("game")}
    by_word = [column for column in candidates if telling.intersection(words(_name(titles[column])))]
    # The only assignment of an export may still be another, and already graded.
    is_full = sum(_number(row.cell(candidates[0])) for row, _ in table.students) > len(table.students) / 2
    if len(candidates) == 1 and (by_word or not is_full or not _assignment(titles[candidates[0]])):
        return candidates[0]
    for found in (by_name, by_word if set(by_word) <= set(empty) else []):
        if len(found) == 1:
            return found[0]
    example = _name(titles[(by_word or empty or candidates)[0]])
    raise InputError(
        f"Which column of {path} is for these grades: {listing([titles[column] for column in candidates], 30)}? "
        f"Name it, as in --column '{example}'."
    )


def points_possible(table: Listing, column: int) -> float | None:
    titles = table.layout.header.cells
    if (match := _assignment(titles[column])) and (most := match.groupdict().get("most")):
        return parse_decimal(most)
    if table.scale:
        return parse_decimal(table.scale.cell(column))
    if _is_a_maximum(table, column + 1):
        return parse_decimal(table.students[0][0].cell(column + 1))
    return None


def _candidates(table: Listing) -> list[int]:
    titles = table.layout.header.cells
    taken = {column for columns in table.layout.columns.values() for column in columns}
    free = [column for column, title in enumerate(titles) if title and column not in taken]
    assignments = [column for column in free if _assignment(titles[column]) and not _A_TOTAL.fullmatch(titles[column])]
    free = [column for column in free if all(_is_a_grade(row.cell(column)) for row, _ in table.students)]
    titled = [column for column in free if squash(titles[column]) in _GRADE.split()]
    # In Moodle's worksheet, in any language, the grade stands before its maximum.
    before_a_maximum = [column for column in free if _is_a_maximum(table, column + 1)]
    # A column of numbers under an unknown title may be anything, and is never written over unasked.
    empty = [
        column
        for column in free
        if not any(row.cell(column) for row, _ in table.students)
        if not known_columns([titles[column]]) and not _NO_GRADE.search(squash(titles[column]))
    ]
    return assignments or titled or before_a_maximum or empty


def _named(named: str, titles: Sequence[str], table: Listing, path: Path) -> int:
    exact = [column for column, title in enumerate(titles) if squash(title) == squash(named)]
    found = exact or [column for column, title in enumerate(titles) if squash(_name(title)) == squash(named)]
    if len(found) != 1 or not squash(named):
        problem = "several columns" if found else "no column"
        known = listing([title for title in titles if title], 30)
        hint = "" if found else suggestion(named, [*map(_name, titles)])
        raise InputError(f"{path} has {problem} called '{one_line(named)}'.{hint} Its columns are: {known}.")
    if any(found[0] in columns for columns in table.layout.columns.values()):
        raise InputError(f"The column '{titles[found[0]]}' of {path} says who each student is. Name another.")
    return found[0]


def _is_a_maximum(table: Listing, column: int) -> bool:
    """The same number in every row, under a title that says so or in Moodle's worksheet."""
    values = {row.cell(column) for row, _ in table.students}
    is_a_worksheet = any(moodle.NAME in dict(student.platform_ids) for _, student in table.students)
    says_so = _MOST.match(squash(table.layout.header.cell(column)))
    has_decimals = all(re.fullmatch(r"\d+[.,]\d\d", value) for value in values)
    return len(values) == 1 and _number(min(values)) and bool(says_so or (is_a_worksheet and has_decimals))


def _assignment(title: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(title[:300]) for pattern in _ASSIGNMENTS)), None)


def _name(title: str) -> str:
    match = _assignment(title)
    return (match["name"] or match["plain"]) if match else title


def _number(cell: str) -> bool:
    return parse_decimal(cell) is not None


def _is_a_grade(cell: str) -> bool:
    return cell.lower() in ("", "-", *EXEMPT) or _number(cell)
