"""Weighs each submission's evidence on its own: what the teacher says, then its platform, or else its name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from arena.common.text import squash, words
from arena.league.bots.author import Author, author_of
from arena.league.bots.receipt import Receipt, Sender
from arena.league.bots.spec import NamedBy
from arena.league.platforms import canvas, moodle
from arena.league.roster.index import FITS_SEVERAL, NOBODY, Finding, RosterIndex, Rows, as_id, ids_of
from arena.league.roster.labels import LabelReader

BY_HAND = "the teacher"

_SHORTEST_SURE_NUMBER = 4
_SHORTEST_TELLING_NUMBER = 3
_DISAGREEMENTS_AN_AGREEMENT = 4
_ENOUGH_DISAGREEMENTS = 3


class _SenderReader:
    """Finds the students behind the senders that one platform names. A conflicting id prevents a match.

    The platform's ids may be those on the roster, or of another kind: Moodle's are not student numbers.
    """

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


class Entrant(Protocol):
    """A bot, as found or as stored."""

    @property
    def name(self) -> str: ...
    @property
    def named_by(self) -> NamedBy: ...
    @property
    def author(self) -> Author | None: ...
    @property
    def receipt(self) -> Receipt | None: ...
    @property
    def origin(self) -> str: ...
    @property
    def staff(self) -> bool: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def fails_by_itself(self) -> bool: ...


def weigh(index: RosterIndex, submissions: Sequence[Entrant]) -> dict[str, list[Finding]]:
    """By submission: a finding for each of its senders."""
    labels = LabelReader(index, [_author(bot).label for bot in submissions if not _has_senders(bot)])
    receipts = [bot.receipt for bot in submissions if bot.receipt]
    senders = {
        platform: _SenderReader(index, platform, [each for each in receipts if each.platform == platform])
        for platform in {receipt.platform for receipt in receipts}
    }
    findings = {}
    for bot in submissions:
        if bot.receipt and bot.receipt.senders:
            findings[bot.name] = _by_senders(bot, bot.receipt, senders[bot.receipt.platform], index)
        else:
            findings[bot.name] = [_by_labels(bot, labels)]
    return _with_the_teachers_word(index, submissions, findings)


def called(reference: str, submissions: Sequence[Entrant]) -> list[Entrant]:
    """What the teacher means. A name in a bot.yaml comes last, since a student may choose a classmate's."""
    by_file = [bot for bot in submissions if reference == Path(bot.origin).name or _is_given(reference, bot)]
    by_label = [bot for bot in submissions if squash(reference) in map(squash, _labels(bot)) and squash(reference)]
    return by_file or by_label or [bot for bot in submissions if bot.name == reference]


def _by_senders(bot: Entrant, receipt: Receipt, reader: _SenderReader, index: RosterIndex) -> list[Finding]:
    findings = [reader.read(sender) for sender in receipt.senders]
    label = _author(bot).label
    if any(sender.name == label or not sender.name for sender in receipt.senders) or len(receipt.senders) > 1:
        return findings
    # It bears a group's name, and that of the member who sent it.
    if team := index.in_team(label):
        return [*findings, Finding(team, "team's name", is_a_teams=True)]
    return [replace(finding, is_a_teams=True) for finding in findings]


def _by_labels(bot: Entrant, reader: LabelReader) -> Finding:
    """From its file's name and its own folder's, if they do not disagree."""
    findings = [reader.read(label) for label in _labels(bot)]
    telling = [finding for finding in findings if finding.rows] or [max(findings, key=lambda finding: finding.doubt)]
    rows = NOBODY.union(*(finding.rows for finding in telling))
    if all(finding.rows == rows for finding in telling):
        return telling[0]
    narrowest = min(telling, key=lambda each: len(each.rows))
    if narrowest.by and all(narrowest.rows <= each.rows for each in telling):
        return narrowest
    return Finding(rows, doubt="its folder is one student's, and its file another's")


def _with_the_teachers_word(
    index: RosterIndex, submissions: Sequence[Entrant], findings: dict[str, list[Finding]]
) -> dict[str, list[Finding]]:
    given: dict[str, list[Finding]] = {bot.name: [] for bot in submissions}
    settled = set()
    for row, student in enumerate(index.students):
        bots = called(student.bot, submissions) if student.bot else []
        # The name that a bot gave itself does not take it from the one who sent it.
        bots = [bot for bot in bots if not _only_says_so(student.bot, bot) or _may_be(row, findings[bot.name])]
        for bot in bots:
            given[bot.name].append(Finding(frozenset([row]), BY_HAND))
            settled.add(row)
    merged = {}
    for name, own in findings.items():
        rest = [_less(finding, settled, given[name], index) for finding in own]
        merged[name] = given[name] + [finding for finding in rest if finding.rows or not given[name]]
    return merged


def _less(finding: Finding, settled: set[int], given: list[Finding], index: RosterIndex) -> Finding:
    """What is left of a finding, once the teacher has named some students' submissions."""
    rows = finding.rows - settled
    if finding.rows and not rows:
        return Finding(doubt=f"the teacher names another for {index.labels(finding.rows)}")
    if not given:
        was_between_namesakes = finding.doubt == FITS_SEVERAL and len(rows) == 1
        return Finding(rows, "name") if was_between_namesakes else replace(finding, rows=rows)
    owners = NOBODY.union(*(each.rows for each in given))
    if not finding.by:
        return Finding()
    teams = {squash(index.students[row].team) for row in owners | rows}
    if finding.is_a_teams or (len(teams) == 1 and "" not in teams) or finding.by.startswith("id"):
        return replace(finding, rows=rows)
    return Finding(rows, doubt=f"the teacher gives it to {index.labels(owners)}")


def _may_be(row: int, findings: list[Finding]) -> bool:
    owners = NOBODY.union(*(finding.rows for finding in findings if finding.by))
    return not owners or row in owners


def _only_says_so(reference: str, bot: Entrant) -> bool:
    is_its_own = reference == Path(bot.origin).name or squash(reference) in map(squash, _labels(bot))
    return bot.named_by == "itself" and not is_its_own


def _is_given(reference: str, bot: Entrant) -> bool:
    return bot.name == reference and bot.named_by != "itself"


def _labels(bot: Entrant) -> list[str]:
    author = _author(bot)
    return list(dict.fromkeys([author_of(bot.origin, author.label).name, author.name.partition("/")[0]]))


def _has_senders(bot: Entrant) -> bool:
    return bool(bot.receipt and bot.receipt.senders)


def _author(bot: Entrant) -> Author:
    assert bot.author is not None
    return bot.author
