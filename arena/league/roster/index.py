"""Look up the rows of a roster by id, by full name and by team."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from arena.common.errors import InputError
from arena.common.text import did_you_mean, format_list, letters_and_digits, normalised_words, one_line
from arena.league.roster.student import Student

RowSet = frozenset[int]
"""A row is the position of a student in the roster."""

NO_ROWS: RowSet = frozenset()
FITS_SEVERAL = "it fits several students"
BY_TEAM_NAME = "team's name"


@dataclass(frozen=True)
class OwnerClaim:
    """A claim says which students a submission belongs to, according to one kind of evidence."""

    rows: RowSet = NO_ROWS
    matched_by: str = ""
    """This names the evidence, such as "id". If it is empty, the rows are only possible owners."""
    doubt: str = ""
    """The doubt is the reason why the evidence gives no match."""
    is_team_submission: bool = False


class RosterIndex:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self._ids = self._build_lookup(student_ids)
        self._names = self._build_lookup(lambda student: name_rotations(student.name))
        self._teams = self._build_lookup(lambda student: {letters_and_digits(student.team)})
        self._exact_ids = self._build_lookup(
            lambda student: {text.casefold() for text in (student.id, *student.aliases)}
        )

    def find_by_id(self, text: str) -> RowSet:
        """Return the rows with this id, login or email address. Case, punctuation and leading zeros are ignored."""
        return self._ids.get(normalise_id(text), NO_ROWS)

    def find_by_exact_id(self, id_or_address: str) -> RowSet:
        """Return the rows with exactly this id, login or email address. Only case is ignored."""
        return self._exact_ids.get(id_or_address.casefold(), NO_ROWS)

    def find_by_name(self, text: str) -> RowSet:
        return self._names.get(letters_and_digits(text), NO_ROWS)

    def find_by_team(self, text: str) -> RowSet:
        return self._teams.get(letters_and_digits(text), NO_ROWS)

    def format_students(self, rows: Iterable[int]) -> str:
        return format_list([self.students[row].full_label for row in sorted(rows)])

    def resolve_reference(self, reference: str, league_key: str) -> RowSet:
        """Return the one student, or the whole team, that the league file means by `reference`.

        Raise InputError, and name `league_key`, if it fits nobody or several students.
        """
        if rows := (self.find_by_exact_id(reference) or self.find_by_id(reference)) | self.find_by_name(reference):
            if len(rows) > 1:
                raise InputError(
                    f"In {league_key}, '{one_line(reference)}' could be any of {self.format_students(rows)}. "
                    "Give an id."
                )
            return rows
        if team := self.find_by_team(reference):
            return team
        if not any(student.name for student in self.students) and not any(map(str.isdigit, reference)):
            raise InputError(
                f"The roster has no column of names, so '{one_line(reference)}' in {league_key} cannot be found. Add "
                "one, or say which it is with `roster: {file: ..., columns: {name: TITLE}}`. An id works too."
            )
        hint = did_you_mean(reference, [text for student in self.students for text in (student.name, student.id)])
        fix = hint or " Give an id, a whole name or a team."
        raise InputError(f"In {league_key}, nobody is called '{one_line(reference)}'.{fix}")

    def _build_lookup(self, keys: Callable[[Student], set[str]]) -> dict[str, RowSet]:
        rows_by_key = defaultdict(set)
        for row, student in enumerate(self.students):
            for key in keys(student) - {""}:
                rows_by_key[key].add(row)
        return {key: frozenset(rows) for key, rows in rows_by_key.items()}


def student_ids(student: Student) -> set[str]:
    """Return every id by which the student may be known, normalised."""
    # A login may stand before the @ of an address. Release 1.0 stored Moodle's ids only as "Participant 12345".
    full_ids = [student.id, *student.aliases, *(number for _, number in student.platform_ids)]
    short_ids = [text.partition("@")[0].removeprefix("Participant ") for text in full_ids]
    return {normalise_id(text) for text in (*full_ids, *short_ids)} - {""}


def normalise_id(text: str) -> str:
    return letters_and_digits(text).lstrip("0")  # A spreadsheet may have dropped the zeros on one side.


def name_rotations(name: str) -> set[str]:
    """Return the name without spaces, once with each of its words first.

    Canvas, for example, joins the surname and the first name into one word.
    """
    parts = normalised_words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}
