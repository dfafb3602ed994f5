"""Look up what the grading history says about the students of today's roster."""

from collections import defaultdict
from collections.abc import Sequence

from arena.common.text import letters_and_digits
from arena.league.grading import Override
from arena.league.roster.index import normalise_id
from arena.league.roster.matching import StudentMatch
from arena.results.store.grade_history import (
    Answer,
    GivenGrade,
    HistoryEntry,
    OverrideSeen,
    StudentKey,
    TypedGrade,
    WorkSeen,
)


class StudentFinder:
    """A student finder says which row of today's roster an earlier record is about."""

    def __init__(self, matches: Sequence[StudentMatch]) -> None:
        self._keys = [StudentKey.of(match) for match in matches]
        self._has_roster = not all(match.bot and not match.matched_by for match in matches)
        self._rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for row, key in enumerate(self._keys):
            for lookup in _lookups(key):
                self._rows[lookup].append(row)

    def row_of(self, key: StudentKey) -> int | None:
        for lookup in _lookups(key):
            rows = self._rows.get(lookup, [])
            if len(rows) == 1 and not (self._has_roster and _are_different_students(self._keys[rows[0]], key)):
                return rows[0]
        return None


def _lookups(key: StudentKey) -> list[tuple[str, ...]]:
    """Return the ways to look a student up, the most reliable first. The last is for results without a roster."""
    name = letters_and_digits(key.name)
    lookups = [("id", normalise_id(key.id)), ("name and bot", name, key.bot)]
    lookups += [("name", "" if key.has_namesake else name), ("bot", key.bot)]
    return [lookup for lookup in lookups if all(lookup)]


def _are_different_students(current: StudentKey, earlier: StudentKey) -> bool:
    """Return whether two keys belong to different people.

    The same name with the same bot is one person, even if the roster now has other ids. Otherwise the ids decide,
    unless one is missing or a spreadsheet has rounded the earlier one to a form like 1.23E+11. Then the names decide,
    unless the earlier one is only the name of its bot, as in results without a roster.
    """
    has_same_name = letters_and_digits(current.name) == letters_and_digits(earlier.name)
    if current.name and has_same_name and current.bot and current.bot == earlier.bot:
        return False
    if normalise_id(current.id) and normalise_id(earlier.id) and "E+" not in earlier.id.upper():
        return normalise_id(current.id) != normalise_id(earlier.id)
    return not has_same_name and earlier.name != earlier.bot


class GradingHistory:
    """A grading history holds the stored entries by the row of the student that they are about, oldest first."""

    def __init__(self, entries: Sequence[HistoryEntry], finder: StudentFinder) -> None:
        self.answered: set[str] = set()
        self.given: dict[int, list[GivenGrade]] = defaultdict(list)
        self.work: dict[int, list[WorkSeen]] = defaultdict(list)
        self.typed: dict[int, TypedGrade] = {}
        """This holds each student's latest edit, unless it was taken back."""
        self._overrides: dict[tuple[str, Override], OverrideSeen] = {}
        for entry in entries:
            self._add(entry, finder)

    def last_given(self, row: int) -> GivenGrade | None:
        return self.given[row][-1] if self.given[row] else None

    def override_record(self, reference: str, override: Override) -> OverrideSeen | None:
        return self._overrides.get((reference, override))

    def _add(self, entry: HistoryEntry, finder: StudentFinder) -> None:
        if isinstance(entry, Answer):
            self.answered.add(entry.question)
        elif isinstance(entry, OverrideSeen):
            self._overrides.setdefault((entry.reference, entry.override), entry)
        elif (row := finder.row_of(entry.student)) is None:
            return
        elif isinstance(entry, GivenGrade):
            self.given[row].append(entry)
        elif isinstance(entry, WorkSeen):
            self.work[row].append(entry)
        elif entry.text is None:
            self.typed.pop(row, None)
        else:
            self.typed[row] = entry
