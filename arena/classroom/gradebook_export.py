"""The teacher's own export, with only the grade cells changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.classroom.assessment import Grade
from arena.classroom.grade_rows import final_value
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import count, listing, one_line, squash, suggestion, words
from arena.league.platforms import moodle
from arena.league.roster.headers import known_columns
from arena.league.roster.index import NOBODY, RosterIndex, Rows, as_id
from arena.league.roster.reader import Listing
from arena.league.roster.student import Student

NEW_COLUMN = "Grade"

_NAMES_SHOWN = 20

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


@dataclass(frozen=True)
class Filled:
    data: bytes
    summary: str
    problems: list[str]


def fill(
    table: Listing, path: Path, grades: Sequence[Grade], top: float, column_name: str | None, hints: Sequence[str]
) -> Filled:
    header, found = table.layout.header, _find_grade_column(table, path, column_name, hints)
    column = len(header.cells) if found is None else found
    changes: dict[tuple[int, int], float | str] = {}
    owners = _owners([student for _, student in table.students], [grade.match.student for grade in grades])
    if not any(owner is not None for owner in owners):
        raise InputError(f"No student in {path} is on the league's roster. Is it this class's export?")
    strangers, kept, exempt, replaced = [], [], [], []
    for (row, student), owner in zip(table.students, owners, strict=True):
        before, value = row.cell(column), None if owner is None else final_value(grades[owner])
        if owner is None:
            strangers.append(student.full_label)
        elif before.lower() in EXEMPT:
            exempt.append(f"{student.label} ({before})")
        elif not isinstance(value, int | float):
            kept.append(f"{student.label} (still {before})" if before else student.label)
        else:
            if parse_decimal(before) != value:
                changes[row.line, column] = value
            if parse_decimal(before) not in (None, value):
                replaced.append(f"{student.label} (from {before} to {value:g})")
    absent = [grade.match.student.full_label for position, grade in enumerate(grades) if position not in owners]
    problems = [
        f"{title}: {listing(names, _NAMES_SHOWN)}."
        for title, names in (
            (f"In {path.name} but not surely on the roster, so their cells are as they were", strangers),
            (f"On the roster but not surely in {path.name}, so their grades are not in it", absent),
            ("The gradebook exempts them, so their cells are as they were", exempt),
            ("They have no grade, so their cells are as they were", kept),
            ("Grades that the gradebook had, and that are replaced", replaced),
        )
        if names
    ]
    filled = len(table.students) - len(strangers) - len(kept) - len(exempt)
    if found is None:
        changes = {(row.line, column): "" for row in table.layout.body} | changes | {(header.line, column): NEW_COLUMN}
        problems.append(f"{path.name} has no column for grades, so one called '{NEW_COLUMN}' is added.")
    elif (most := _points_possible(table, found)) is not None and abs(most - top) > 1e-6:
        problems.append(
            f"The column is out of {most:g}, but the league's grading gives up to {top:g}, and nothing is rescaled. "
            "Make them agree before you import it."
        )
    summary = f"{count(filled, 'grade')} in the column '{NEW_COLUMN if found is None else header.cells[found]}'"
    return Filled(
        table.layout.sheet.rewritten(changes), summary, [*(f"{path.name}: {note}" for note in table.notes), *problems]
    )


def _owners(listed: Sequence[Student], roster: Sequence[Student]) -> list[int | None]:
    """For each of the gradebook's students, their row of the roster: by an id or a whole name, and no conflict."""
    if list(listed) == list(roster):
        return list(range(len(roster)))
    index = RosterIndex(roster)
    by_id = [NOBODY.union(*(index.with_id(text) for text in _ids(student))) for student in listed]
    by_name = [index.named(student.name) for student in listed]
    share_ids = any(ids & names for ids, names in zip(by_id, by_name, strict=True))
    found = [
        _owner(student, ids, names, roster, share_ids)
        for student, ids, names in zip(listed, by_id, by_name, strict=True)
    ]
    # One student may be listed twice, but two students cannot be one.
    claimants = {owner: {listed[at] for at, other in enumerate(found) if other == owner} for owner in set(found)}
    repeats = {owner for owner in claimants if found.count(owner) > 1 and not all(map(_ids, claimants[owner]))}
    return [owner if len(claimants[owner]) == 1 and owner not in repeats else None for owner in found]


def _owner(student: Student, by_id: Rows, by_name: Rows, roster: Sequence[Student], share_ids: bool) -> int | None:
    if by_id and by_name:
        rows = by_id & by_name
    elif by_id:
        is_sure = share_ids or not student.name or not any(roster[row].name for row in by_id)
        rows = by_id if is_sure or any(len(as_id(text)) >= 4 for text in _ids(student)) else NOBODY
    else:
        rows = frozenset(row for row in by_name if not (share_ids and _ids(student) and _ids(roster[row])))
    if len(rows) > 1:
        rows = frozenset(row for row in rows if as_id(student.id) and as_id(roster[row].id) == as_id(student.id))
    return min(rows) if len(rows) == 1 else None


def _ids(student: Student) -> list[str]:
    return [text for text in (student.id, *student.aliases) if text]


def _find_grade_column(table: Listing, path: Path, named: str | None, hints: Sequence[str]) -> int | None:
    """Return the column that the grades go in, or None if the export has no grade column.

    `hints` are the names of the league and of its assignment.
    """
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


def _points_possible(table: Listing, column: int) -> float | None:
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
