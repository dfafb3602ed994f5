"""Looks up a roster's rows by id, by whole name and by team."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.common.text import listing, one_line, squash, suggestion, words
from arena.league.roster.student import Student

Rows = frozenset[int]
"""Positions in the roster."""

NOBODY: Rows = frozenset()
FITS_SEVERAL = "it fits several students"


@dataclass(frozen=True)
class Finding:
    """Whose a submission is, by one kind of evidence."""

    rows: Rows = NOBODY
    by: str = ""
    """What matched them. If nothing did, they are only those whose it might be."""
    doubt: str = ""
    is_a_teams: bool = False


class RosterIndex:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self._ids = self._by(ids_of)
        self._names = self._by(lambda student: spellings(student.name))
        self._teams = self._by(lambda student: {squash(student.team)})
        self._addresses = self._by(lambda student: {text.casefold() for text in (student.id, *student.aliases)})

    def with_id(self, text: str) -> Rows:
        return self._ids.get(as_id(text), NOBODY)

    def with_exactly(self, id_or_address: str) -> Rows:
        return self._addresses.get(id_or_address.casefold(), NOBODY)

    def named(self, text: str) -> Rows:
        return self._names.get(squash(text), NOBODY)

    def in_team(self, text: str) -> Rows:
        return self._teams.get(squash(text), NOBODY)

    def labels(self, rows: Iterable[int]) -> str:
        return listing([self.students[row].full_label for row in sorted(rows)])

    def rows_called(self, who: str, key: str) -> Rows:
        """The one student, or the whole team, that the league file means."""
        if one := (self.with_exactly(who) or self.with_id(who)) | self.named(who):
            if len(one) > 1:
                raise InputError(f"In {key}, '{one_line(who)}' could be any of {self.labels(one)}. Give an id.")
            return one
        if team := self.in_team(who):
            return team
        hint = suggestion(who, [text for student in self.students for text in (student.name, student.id)])
        raise InputError(
            f"In {key}, nobody is called '{one_line(who)}'.{hint or ' Give an id, a whole name or a team.'}"
        )

    def _by(self, keys: Callable[[Student], set[str]]) -> dict[str, Rows]:
        found = defaultdict(set)
        for row, student in enumerate(self.students):
            for key in keys(student) - {""}:
                found[key].add(row)
        return {key: frozenset(rows) for key, rows in found.items()}


def ids_of(student: Student) -> set[str]:
    # A login may stand before the @ of an address. Release 1.0 stored Moodle's ids only as "Participant 12345".
    given = [student.id, *student.aliases, *(number for _, number in student.platform_ids)]
    short = [text.partition("@")[0].removeprefix("Participant ") for text in given]
    return {as_id(text) for text in (*given, *short)} - {""}


def as_id(text: str) -> str:
    return squash(text).lstrip("0")  # A spreadsheet may have dropped the zeros on one side.


def spellings(name: str) -> set[str]:
    """The name with any part first: Canvas runs surname and first name together."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
