"""The teacher's own export, with only the grade cells changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.classroom.assessment import Grade
from arena.classroom.grade_column import EXEMPT, find_grade_column, points_possible
from arena.classroom.grade_rows import final_value
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import count, listing
from arena.league.roster.index import NOBODY, RosterIndex, Rows, as_id
from arena.league.roster.reader import Listing
from arena.league.roster.student import Student

NEW_COLUMN = "Grade"

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Filled:
    data: bytes
    summary: str
    problems: list[str]


def fill(
    table: Listing, path: Path, grades: Sequence[Grade], top: float, column_name: str | None, hints: Sequence[str]
) -> Filled:
    header, found = table.layout.header, find_grade_column(table, path, column_name, hints)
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
    elif (most := points_possible(table, found)) is not None and abs(most - top) > 1e-6:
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
