"""What an earlier file of grades holds: the teacher's edits, to be kept, and the grades, to tell what has changed.

A grade was edited if it differs from the `computed` beside it. So nothing else has to remember, and it does no harm if
a spreadsheet saves both in another way.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.classroom.assessment import EDITED, Grade
from arena.classroom.grade_rows import EVIDENCE, Row, final_value
from arena.common.document.nodes import parse_decimal
from arena.common.errors import InputError
from arena.common.text import listing, squash
from arena.league.roster.index import as_id
from arena.league.roster.sheet import read_sheets

Cells = dict[str, str]


@dataclass(frozen=True)
class Earlier:
    path: Path
    paired: dict[int, Cells] = field(default_factory=dict)
    """By position among today's grades."""
    gone: list[Cells] = field(default_factory=list)

    def with_edits(self, grades: Sequence[Grade]) -> list[Grade]:
        return [_with_edit(grade, self.paired.get(position)) for position, grade in enumerate(grades)]

    def with_added_columns(self, rows: Sequence[Row]) -> list[Row]:
        titles = next(iter(self.paired.values()), {})
        added = [title for title in titles if title not in rows[0] and title.rpartition("_")[2] not in EVIDENCE]
        return [
            row | {title: self.paired.get(at, {}).get(title) or None for title in added} for at, row in enumerate(rows)
        ]

    def changes(self, grades: Sequence[Grade]) -> list[str]:
        if not self.paired and not self.gone:
            return []
        changes = []
        for position, grade in enumerate(grades):
            who, now = grade.match.student.full_label, _shown(final_value(grade))
            if position not in self.paired:
                changes.append(f"{who}: new, with {now}")
            elif (before := _shown(self.paired[position]["grade"])) != now:
                changes.append(f"{who}: from {before} to {now}")
        return changes + [f"{_label(cells)}: no longer listed, from {_shown(cells['grade'])}" for cells in self.gone]

    def problems(self) -> list[str]:
        lost = [f"{_label(cells)} ({_shown(cells['grade'])})" for cells in self.gone if _edit_in(cells) is not None]
        return [f"Edited by hand in {self.path}, but no longer in the class: {listing(lost, 20)}."] if lost else []


def read_earlier(path: Path, grades: Sequence[Grade]) -> Earlier:
    free = dict(enumerate(_rows_in(path)))
    paired: dict[int, Cells] = {}
    now = [{"id": g.match.student.id, "name": g.match.student.name, "bot": g.match.bot} for g in grades]
    for key in _KEYS:
        before, after = defaultdict(list), defaultdict(list)
        for line, cells in free.items():
            before[key(cells)].append(line)
        for position, cells in enumerate(now):
            if position not in paired:
                after[key(cells)].append(position)
        for value, positions in after.items():
            if value and len(positions) == 1 == len(before[value]):
                [position], [line] = positions, before[value]
                if not _differ(now[position], free[line]):
                    paired[position] = free.pop(line)
    return Earlier(path, paired, list(free.values()))


def _id(cells: Cells) -> str:
    return as_id(cells.get("id", ""))


def _name(cells: Cells) -> str:
    return squash(cells.get("name", ""))


def _bot(cells: Cells) -> str:
    return cells.get("bot", "")


# Surest first. The last is for results that had no roster, whose rows are named after their bots.
_KEYS: tuple[Callable[[Cells], str], ...] = (
    _id,
    _name,
    lambda cells: _name(cells) and _name(cells) + _bot(cells),
    _bot,
)


def _differ(now: Cells, before: Cells) -> bool:
    """Two ids are two people, unless a spreadsheet rounded one. So are two names, unless one is only a bot's."""
    if _id(now) and _id(before) and "E+" not in before["id"].upper():
        return _id(now) != _id(before)
    return _name(now) != _name(before) and not any(_name(cells) == squash(_bot(cells)) for cells in (now, before))


def _rows_in(path: Path) -> list[Cells]:
    """None, if it is not a file of grades. It is then kept whole when it is replaced."""
    try:
        sheets = read_sheets(path) if path.is_file() else []
    except InputError:
        return []
    for sheet in sheets:
        for at, header in enumerate(sheet.rows):
            if {"grade", "name"} <= set(header.cells):
                titled = [(column, title) for column, title in enumerate(header.cells) if title]
                return [{title: row.cell(column) for column, title in titled} for row in sheet.rows[at + 1 :]]
    return []


def _edit_in(cells: Cells) -> str | None:
    computed = cells.get("computed")
    if computed is None and cells.get("status") and "rank_bonus" in cells:
        computed = _as_release_one_computed(cells)
    return None if computed is None or _shown(computed) == _shown(cells["grade"]) else cells["grade"]


def _as_release_one_computed(cells: Cells) -> str | None:
    if cells["status"] != "graded":
        return "" if cells["status"] == "unclear" else "0"
    parts = [
        cell or "0" for title, cell in cells.items() if title in ("base", "rank_bonus") or title.endswith("_points")
    ]
    numbers = [*map(parse_decimal, parts)]
    return None if None in numbers or "late_penalty" in cells else str(round(sum(filter(None, numbers)), 4))


def _with_edit(grade: Grade, cells: Cells | None) -> Grade:
    if cells is None or (edit := _edit_in(cells)) is None or _shown(edit) == _shown(grade.value):
        return grade
    if grade.override and squash(grade.override.reason) != squash(cells.get("override", "")):
        return grade.noting(f"The override replaces {_shown(edit)}, which was typed in by hand.")
    if grade.by_hand is not None:
        return replace(grade, by_hand=edit)
    return replace(grade, by_hand=edit).noting(f"Edited by hand: arena gives {_shown(grade.value)}.", EDITED)


def _shown(value: float | str | None) -> str:
    number = parse_decimal(value) if isinstance(value, str) else value
    return str(value or "no grade") if number is None else f"{round(number, 4):.10g}"


def _label(cells: Cells) -> str:
    return cells["name"] or cells.get("id", "") or _bot(cells)
