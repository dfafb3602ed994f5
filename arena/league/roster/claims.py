"""Work out whose each submission may be, without looking at the matches of the other submissions.

The teacher's explicit matches come first. Then the senders that a learning platform names are used or, if there are
none, the name of the file. A "row" is the position of a student in the roster.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from arena.common.text import letters_and_digits, normalised_words
from arena.league.bots.author import Author, infer_author
from arena.league.bots.receipt import Receipt, Sender
from arena.league.bots.spec import NamedBy
from arena.league.platforms import canvas, moodle
from arena.league.roster.index import (
    BY_TEAM_NAME,
    FITS_SEVERAL,
    NO_ROWS,
    OwnerClaim,
    RosterIndex,
    RowSet,
    normalise_id,
    student_ids,
)
from arena.league.roster.labels import LabelReader

BY_TEACHER = "the teacher"

_MIN_DIGITS_TO_MATCH = 4
"""A number needs this many digits to match a student without the help of a name."""
_MIN_DIGITS_TO_CONFLICT = 3
"""A number needs this many digits to cast doubt on a match by name."""
_MAX_DISAGREEMENTS_PER_AGREEMENT = 4
"""A platform is taken to use the roster's ids if its ids disagree with its names no more often than this."""
_MIN_DISAGREEMENTS = 3
"""Otherwise, its ids are ignored once this many of them disagree."""


class _SenderReader:
    """A sender reader finds the students behind the senders that one platform names.

    A conflicting id prevents a match. The platform's ids may be those on the roster, or of another kind. For example,
    Moodle's ids are not student numbers.
    """

    def __init__(self, index: RosterIndex, platform: str, receipts: Iterable[Receipt]) -> None:
        self._index, self._platform = index, platform
        self._platform_ids: dict[int, str] = {}
        """This maps a row to the student's id on this platform, if the roster has a column for those ids."""
        for row, student in enumerate(index.students):
            if platform_id := dict(student.platform_ids).get(platform):
                self._platform_ids[row] = normalise_id(platform_id)
        agreements, disagreements = self._compare_ids_with_names(receipts)
        enough_agree = agreements > 0 and agreements * _MAX_DISAGREEMENTS_PER_AGREEMENT >= disagreements
        self._uses_roster_ids = bool(self._platform_ids) or enough_agree
        self._uses_other_ids = not self._uses_roster_ids and disagreements >= _MIN_DISAGREEMENTS

    def read(self, sender: Sender) -> OwnerClaim:
        by_id = self._find_by_id(sender.platform_id)
        by_name = self._find_by_name(sender.name)
        by_email = self._index.find_by_exact_id(sender.email)
        if not by_name and (sender.name or not by_id):
            team = self._index.find_by_team(sender.name or sender.platform_id)
            if team:  # Moodle's number is then the group's, so it is not checked.
                return OwnerClaim(team, BY_TEAM_NAME, is_team_submission=True)
        if by_id and by_email and not by_id & by_email:
            return OwnerClaim(by_id | by_email, doubt="its id is one student's, and its address another's")
        if both := by_id & by_name:
            return self._claim_if_unique((both & by_email) or both, "id and name")
        if by_id and by_name and self._is_reliable_id(sender.platform_id, _MIN_DIGITS_TO_CONFLICT):
            return OwnerClaim(by_id | by_name, doubt="its id is one student's, and its name another's")
        if by_id and not by_name and self._is_reliable_id(sender.platform_id, _MIN_DIGITS_TO_MATCH, by_id):
            return self._claim_by_id_alone((by_id & by_email) or by_id, sender.name)
        if by_email and by_name and not by_email & by_name:
            return OwnerClaim(by_email | by_name, doubt="its address is one student's, and its name another's")
        candidates = by_email or by_name
        if not candidates:
            return OwnerClaim()
        without_conflict = frozenset(row for row in candidates if not self._has_another_id(row, sender))
        if without_conflict:
            return self._claim_if_unique(without_conflict, "address" if by_email else "name")
        return OwnerClaim(candidates, doubt=f"its id {sender.platform_id} is not theirs")

    def _compare_ids_with_names(self, receipts: Iterable[Receipt]) -> tuple[int, int]:
        """Of the senders whose names are on the roster, return how many have that student's id, and how many do not."""
        agreements = disagreements = 0
        for receipt in receipts:
            for sender in receipt.senders:
                if not sender.platform_id:
                    continue
                by_name = self._find_by_name(sender.name)
                if by_name & self._index.find_by_id(sender.platform_id):
                    agreements += 1
                elif by_name:
                    disagreements += 1
        return agreements, disagreements

    def _find_by_id(self, platform_id: str) -> RowSet:
        if self._platform_ids:
            wanted = normalise_id(platform_id)
            return frozenset(row for row, listed_id in self._platform_ids.items() if listed_id and listed_id == wanted)
        return NO_ROWS if self._uses_other_ids else self._index.find_by_id(platform_id)

    def _find_by_name(self, name: str) -> RowSet:
        index = self._index
        if rows := index.find_by_name(name):
            return rows
        # Brightspace may put a username or a number before the name.
        first, _, rest = name.partition(" ")
        by_id = index.find_by_id(first)
        if rows := index.find_by_name(rest) & by_id:
            return rows
        if by_id and any(map(str.isdigit, first)) and not index.find_by_team(name):
            return by_id | index.find_by_name(rest)
        # An older Moodle puts the team and a hyphen before the name.
        splits = ((name[:position], name[position + 1 :]) for position, letter in enumerate(name) if letter == "-")
        return NO_ROWS.union(*(index.find_by_team(team) & index.find_by_name(person) for team, person in splits))

    def _claim_by_id_alone(self, rows: RowSet, name: str) -> OwnerClaim:
        """Return the claim of a sender whose id is on the roster, but whose name is not.

        The name is then spelled differently, or is that of a team which the roster does not list.
        """
        claim = self._claim_if_unique(rows, "id")
        roster_names = [normalised_words(self._index.students[row].name) for row in rows]
        if not name or not all(roster_names):
            return claim
        sender_name = "".join(normalised_words(name))
        for roster_name in roster_names:
            if any(len(word) > 2 and word in sender_name for word in roster_name):
                return claim
        if self._platform == moodle.NAME:
            return OwnerClaim(rows, doubt="its name is not theirs, so its number may be a group's")
        return OwnerClaim(claim.rows, claim.matched_by, claim.doubt, is_team_submission=self._platform == canvas.NAME)

    def _is_reliable_id(self, platform_id: str, min_digits: int, rows: RowSet = NO_ROWS) -> bool:
        """Return whether a match of this id is unlikely to be an accident.

        A short number may equal a student's id by chance. It is still trusted if the roster is known to hold this
        platform's ids, or if it matches `rows` in a roster that has no names.
        """
        has_no_names = bool(rows) and not any(student.name for student in self._index.students)
        return self._uses_roster_ids or has_no_names or not platform_id.isdigit() or len(platform_id) >= min_digits

    def _has_another_id(self, row: int, sender: Sender) -> bool:
        if not sender.platform_id:
            return False
        if self._platform_ids:
            return row in self._platform_ids
        return self._uses_roster_ids and bool(student_ids(self._index.students[row]))

    @staticmethod
    def _claim_if_unique(rows: RowSet, matched_by: str) -> OwnerClaim:
        return OwnerClaim(rows, matched_by) if len(rows) == 1 else OwnerClaim(rows, doubt=FITS_SEVERAL)


class MatchableBot(Protocol):
    """A bot needs these properties to be matched to a roster. Both BotSpec and StoredBot have them."""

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
    def fails_by_own_fault(self) -> bool: ...


def find_claims(index: RosterIndex, submissions: Sequence[MatchableBot]) -> dict[str, list[OwnerClaim]]:
    """Return the claims of each submission, by its name. A submission has one claim for each of its senders."""
    label_reader = LabelReader(index, [_author(bot).label for bot in submissions if not _has_senders(bot)])
    receipts = [bot.receipt for bot in submissions if bot.receipt]
    sender_readers = {
        platform: _SenderReader(index, platform, [receipt for receipt in receipts if receipt.platform == platform])
        for platform in {receipt.platform for receipt in receipts}
    }
    claims = {}
    for bot in submissions:
        if bot.receipt and bot.receipt.senders:
            claims[bot.name] = _claims_from_senders(bot, bot.receipt, sender_readers[bot.receipt.platform], index)
        else:
            claims[bot.name] = [_claim_from_labels(bot, label_reader)]
    return _apply_teacher_matches(index, submissions, claims)


def find_submissions(reference: str, submissions: Sequence[MatchableBot]) -> list[MatchableBot]:
    """Return the submissions that the teacher means by this text.

    A name from a bot.yaml is tried last, because a student may choose a classmate's name.
    """
    by_file = [bot for bot in submissions if reference == Path(bot.origin).name or _has_assigned_name(reference, bot)]
    by_label = [
        bot
        for bot in submissions
        if letters_and_digits(reference) in map(letters_and_digits, _labels(bot)) and letters_and_digits(reference)
    ]
    return by_file or by_label or [bot for bot in submissions if bot.name == reference]


def _claims_from_senders(
    bot: MatchableBot, receipt: Receipt, reader: _SenderReader, index: RosterIndex
) -> list[OwnerClaim]:
    claims = [reader.read(sender) for sender in receipt.senders]
    label = _author(bot).label
    if any(sender.name == label or not sender.name for sender in receipt.senders) or len(receipt.senders) > 1:
        return claims
    # The submission has the name of a group, as well as the name of the member who sent it.
    if team := index.find_by_team(label):
        return [*claims, OwnerClaim(team, BY_TEAM_NAME, is_team_submission=True)]
    return [replace(claim, is_team_submission=True) for claim in claims]


def _claim_from_labels(bot: MatchableBot, reader: LabelReader) -> OwnerClaim:
    """Return the claim that the names of the bot's file and folder make. It is doubtful if they disagree."""
    all_claims = [reader.read(label) for label in _labels(bot)]
    claims = [claim for claim in all_claims if claim.rows]
    if not claims:
        return max(all_claims, key=lambda claim: claim.doubt)
    rows = NO_ROWS.union(*(claim.rows for claim in claims))
    if all(claim.rows == rows for claim in claims):
        return claims[0]
    narrowest = min(claims, key=lambda claim: len(claim.rows))
    if narrowest.matched_by and all(narrowest.rows <= claim.rows for claim in claims):
        return narrowest
    return OwnerClaim(rows, doubt="its folder is one student's, and its file another's")


def _apply_teacher_matches(
    index: RosterIndex, submissions: Sequence[MatchableBot], claims: dict[str, list[OwnerClaim]]
) -> dict[str, list[OwnerClaim]]:
    """Return the claims with the teacher's explicit matches added, and with what those overrule removed."""
    teacher_claims: dict[str, list[OwnerClaim]] = {bot.name: [] for bot in submissions}
    assigned_rows = set()
    for row, student in enumerate(index.students):
        if not student.bot:
            continue
        for bot in find_submissions(student.bot, submissions):
            # The name that a bot gave itself must not take it away from the student who sent it.
            if _matches_only_by_chosen_name(student.bot, bot) and not _may_belong_to(row, claims[bot.name]):
                continue
            teacher_claims[bot.name].append(OwnerClaim(frozenset([row]), BY_TEACHER))
            assigned_rows.add(row)
    merged = {}
    for name, bot_claims in claims.items():
        from_teacher = teacher_claims[name]
        remaining = [_remaining_claim(claim, assigned_rows, from_teacher, index) for claim in bot_claims]
        merged[name] = from_teacher + [claim for claim in remaining if claim.rows or not from_teacher]
    return merged


def _remaining_claim(
    claim: OwnerClaim, assigned_rows: set[int], teacher_claims: list[OwnerClaim], index: RosterIndex
) -> OwnerClaim:
    """Return what is left of a claim, after the teacher has assigned submissions to some students.

    `assigned_rows` holds all those students. `teacher_claims` holds the teacher's matches for this submission.
    """
    rows = claim.rows - assigned_rows
    if claim.rows and not rows:
        return OwnerClaim(doubt=f"the teacher names another for {index.format_students(claim.rows)}")
    if not teacher_claims:
        is_only_one_left = claim.doubt == FITS_SEVERAL and len(rows) == 1
        return OwnerClaim(rows, "name") if is_only_one_left else replace(claim, rows=rows)
    owners = NO_ROWS.union(*(teacher_claim.rows for teacher_claim in teacher_claims))
    if not claim.matched_by:
        return OwnerClaim()
    teams = {letters_and_digits(index.students[row].team) for row in owners | rows}
    if claim.is_team_submission or (len(teams) == 1 and "" not in teams) or claim.matched_by.startswith("id"):
        return replace(claim, rows=rows)
    return OwnerClaim(rows, doubt=f"the teacher gives it to {index.format_students(owners)}")


def _may_belong_to(row: int, claims: list[OwnerClaim]) -> bool:
    owners = NO_ROWS.union(*(claim.rows for claim in claims if claim.matched_by))
    return not owners or row in owners


def _matches_only_by_chosen_name(reference: str, bot: MatchableBot) -> bool:
    """Return whether the reference fits only the name in the bot's own bot.yaml, and not its file or folder."""
    matches_file = reference == Path(bot.origin).name or letters_and_digits(reference) in map(
        letters_and_digits, _labels(bot)
    )
    return bot.named_by == "itself" and not matches_file


def _has_assigned_name(reference: str, bot: MatchableBot) -> bool:
    """Return whether this is the bot's name, and the bot did not choose it in its bot.yaml."""
    return bot.name == reference and bot.named_by != "itself"


def _labels(bot: MatchableBot) -> list[str]:
    """Return the distinct names, from the bot's file and folder, that may say who sent it."""
    author = _author(bot)
    return list(dict.fromkeys([infer_author(bot.origin, author.label).name, author.name.partition("/")[0]]))


def _has_senders(bot: MatchableBot) -> bool:
    return bool(bot.receipt and bot.receipt.senders)


def _author(bot: MatchableBot) -> Author:
    assert bot.author is not None
    return bot.author
