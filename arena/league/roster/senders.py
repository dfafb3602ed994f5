"""Whose a submission is, by the senders that a platform names. A conflicting id refuses a match."""

from collections import Counter
from collections.abc import Iterable

from arena.common.text import words
from arena.league.bots.receipt import Receipt, Sender
from arena.league.platforms import canvas, moodle
from arena.league.roster.index import FITS_SEVERAL, NOBODY, Finding, RosterIndex, Rows, as_id, ids_of

_SHORTEST_SURE_NUMBER = 4
_SHORTEST_TELLING_NUMBER = 3
_DISAGREEMENTS_AN_AGREEMENT = 4
_ENOUGH_DISAGREEMENTS = 3


class SenderReader:
    """For one platform. Its ids may be those on the roster, or of another kind: Moodle's are no student numbers."""

    def __init__(self, index: RosterIndex, platform: str, receipts: Iterable[Receipt]) -> None:
        self._index, self._platform = index, platform
        stated = (dict(student.platform_ids).get(platform) for student in index.students)
        self._stated = {row: as_id(own) for row, own in enumerate(stated) if own}
        senders = [sender for receipt in receipts for sender in receipt.senders if sender.platform_id]
        named = [(sender, rows) for sender in senders if (rows := self._by_name(sender.name))]
        agrees = Counter(bool(rows & index.with_id(sender.platform_id)) for sender, rows in named)
        enough_agree = agrees[True] > 0 and agrees[True] * _DISAGREEMENTS_AN_AGREEMENT >= agrees[False]
        self._same_kind = bool(self._stated) or enough_agree
        self._other_kind = not self._same_kind and agrees[False] >= _ENOUGH_DISAGREEMENTS

    def read(self, sender: Sender) -> Finding:
        index, name = self._index, sender.name
        by_id, by_name, by_email = (
            self._by_id(sender.platform_id),
            self._by_name(name),
            index.with_exactly(sender.email),
        )
        if not by_name and (team := index.in_team(name or sender.platform_id)) and (name or not by_id):
            return Finding(team, "team's name", is_a_teams=True)  # Moodle's number is then the group's.
        if by_id and by_email and not by_id & by_email:
            return Finding(by_id | by_email, doubt="its id is one student's, and its address another's")
        if both := by_id & by_name:
            return self._only_one(both & by_email or both, "id and name")
        if by_id and by_name and self._is_long_enough(sender.platform_id, _SHORTEST_TELLING_NUMBER):
            return Finding(by_id | by_name, doubt="its id is one student's, and its name another's")
        if by_id and not by_name and self._is_long_enough(sender.platform_id, _SHORTEST_SURE_NUMBER, by_id):
            return self._by_id_alone(by_id & by_email or by_id, name)
        if by_email and by_name and not by_email & by_name:
            return Finding(by_email | by_name, doubt="its address is one student's, and its name another's")
        if not (fitting := by_email or by_name):
            return Finding()
        if free := frozenset(row for row in fitting if not self._has_another_id(row, sender)):
            return self._only_one(free, "address" if by_email else "name")
        return Finding(fitting, doubt=f"its id {sender.platform_id} is not theirs")

    def _by_id(self, platform_id: str) -> Rows:
        if self._stated:
            return frozenset(row for row, own in self._stated.items() if own and own == as_id(platform_id))
        return NOBODY if self._other_kind else self._index.with_id(platform_id)

    def _by_name(self, name: str) -> Rows:
        index = self._index
        if rows := index.named(name):
            return rows
        # Brightspace may put a username or a number first, and an older Moodle the team.
        first, _, rest = name.partition(" ")
        if rows := index.named(rest) & index.with_id(first):
            return rows
        if any(map(str.isdigit, first)) and not index.in_team(name) and (by_number := index.with_id(first)):
            return by_number | index.named(rest)
        splits = ((name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == "-")
        return NOBODY.union(*(index.in_team(team) & index.named(person) for team, person in splits))

    def _by_id_alone(self, rows: Rows, name: str) -> Finding:
        """The name is another spelling, or a team's that the roster lacks."""
        finding = self._only_one(rows, "id")
        own = [words(self._index.students[row].name) for row in rows]
        if (
            not name
            or not all(own)
            or any(len(word) > 2 and word in "".join(words(name)) for each in own for word in each)
        ):
            return finding
        if self._platform == moodle.NAME:
            return Finding(rows, doubt="its name is not theirs, so its number may be a group's")
        return Finding(finding.rows, finding.by, finding.doubt, is_a_teams=self._platform == canvas.NAME)

    def _is_long_enough(self, platform_id: str, shortest: int, rows: Rows = NOBODY) -> bool:
        """A short number may be a row's by chance, unless the roster is known to hold this platform's."""
        has_no_names = bool(rows) and not any(student.name for student in self._index.students)
        return self._same_kind or has_no_names or not platform_id.isdigit() or len(platform_id) >= shortest

    def _has_another_id(self, row: int, sender: Sender) -> bool:
        if not sender.platform_id:
            return False
        if self._stated:
            return row in self._stated
        return self._same_kind and bool(ids_of(self._index.students[row]))

    @staticmethod
    def _only_one(rows: Rows, by: str) -> Finding:
        return Finding(rows, by) if len(rows) == 1 else Finding(rows, doubt=FITS_SEVERAL)
