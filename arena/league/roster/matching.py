"""Match submissions to the students on a roster.

Arena never guesses between two candidates, because a wrong match gives a wrong grade.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.common.text import format_list, letters_and_digits
from arena.league.roster.claims import BY_TEACHER, MatchableBot, find_claims, find_submissions
from arena.league.roster.index import BY_TEAM_NAME, OwnerClaim, RosterIndex
from arena.league.roster.student import MAX_TEAM_SIZE, Roster, Student

MATCHED, MISSING, UNCLEAR, UNMATCHED, SET_ASIDE, IGNORED = (
    "matched", "missing", "unclear", "unmatched", "set aside", "ignored"
)  # fmt: skip
BY_TEAM, BY_GROUP = "team", "group"
"""A student is matched in these ways to a classmate's submission. A group is not known to be a team."""


@dataclass(frozen=True)
class StudentMatch:
    """A student match says which submission counts for one row of the roster, if any does."""

    student: Student
    status: str
    bot: str = ""
    matched_by: str = ""
    note: str = ""
    own_submission: str = ""
    """This is the submission that the student sent. A teammate's submission may have replaced it in `bot`."""
    is_team_submission: bool = False
    """This is true if the platform or the file's name shows that a group sent the submission."""
    has_namesake: bool = False

    @property
    def label(self) -> str:
        """Return the student's name for messages, with their id if a classmate has the same name."""
        return self.student.full_label if self.has_namesake else self.student.label


@dataclass(frozen=True)
class UnusedSubmission:
    """An unused submission counts for no student."""

    bot: str
    status: str
    note: str = ""


@dataclass(frozen=True)
class Matching:
    matches: list[StudentMatch]
    """The matches are in the roster's order."""
    unused_submissions: list[UnusedSubmission]
    unresolved_submissions: list[str]
    """These submissions may still belong to a missing student. While there are any, nobody gets 0 for sending nothing.
    """
    remarks: list[str]


def match_roster(roster: Roster, bots: Sequence[MatchableBot]) -> Matching:
    submissions = {bot.name: bot for bot in bots if bot.author and not bot.staff}
    index = RosterIndex(roster.students)
    remarks = list(roster.notes)
    ignored = {bot.name for reference in roster.ignored for bot in find_submissions(reference, [*submissions.values()])}
    claims = find_claims(index, [bot for name, bot in submissions.items() if name not in ignored])
    name_counts = Counter(letters_and_digits(student.label) for student in roster.students)
    matches = [
        replace(
            _match_student(student, row, claims, submissions),
            has_namesake=name_counts[letters_and_digits(student.label)] > 1,
        )
        for row, student in enumerate(roster.students)
    ]
    matches = _share_within_teams(matches, submissions, remarks)
    unused = [
        UnusedSubmission(name, IGNORED, "The league's `ignore` lists it.") for name in submissions if name in ignored
    ]
    used = {match.bot for match in matches}
    unused += [
        _explain_unused(name, bot_claims, matches, index) for name, bot_claims in claims.items() if name not in used
    ]
    unresolved = [submission.bot for submission in unused if submission.status in (UNMATCHED, UNCLEAR)]
    for name, bot_claims in claims.items():
        if name in used and (remark := _remark_on_other_senders(submissions[name], bot_claims, matches)):
            unresolved.append(name)
            remarks.append(remark)
    for student in roster.students:
        if student.bot and not find_submissions(student.bot, [*submissions.values()]):
            remarks.append(
                f"The submission of {student.full_label} is given as '{student.bot}', but there is no such submission."
            )
    return Matching(matches, unused, unresolved, remarks)


def _match_student(
    student: Student, row: int, claims: dict[str, list[OwnerClaim]], bots: dict[str, MatchableBot]
) -> StudentMatch:
    relevant = []
    for name, bot_claims in claims.items():
        relevant += [(name, claim) for claim in bot_claims if row in claim.rows]
    certain = {name: claim for name, claim in reversed(relevant) if claim.matched_by}
    doubtful = [name for name, claim in relevant if not claim.matched_by and name not in certain]
    # A doubtful submission, such as one from a stranger with the same name, does not weaken a match by id. It does
    # weaken a match by name alone, because it may be the student's real one.
    if certain and any(claim.matched_by != "name" for claim in certain.values()):
        doubtful = []
    preferred = _preferred_submissions(certain, bots)
    if len(preferred) == 1 and not doubtful:
        [name] = preferred
        return StudentMatch(
            student,
            MATCHED,
            name,
            certain[name].matched_by,
            own_submission=name,
            is_team_submission=certain[name].is_team_submission,
        )
    if candidates := sorted({*preferred, *doubtful}):
        return StudentMatch(student, UNCLEAR, note=f"Could be {' or '.join(candidates)}.")
    return StudentMatch(student, MISSING)


def _preferred_submissions(certain: dict[str, OwnerClaim], bots: dict[str, MatchableBot]) -> list[str]:
    """Return the names of the best candidates among one student's submissions.

    A bot is preferred to a report, and the student's own submission to their team's. Identical copies count once.
    """
    names = [name for name in certain if not _holds_no_bot(bots[name])] or list(certain)[:1]
    names = [name for name in names if not certain[name].is_team_submission] or names
    first_by_fingerprint = {bots[name].fingerprint: name for name in sorted(names, reverse=True)}
    return sorted(first_by_fingerprint.values())


def _holds_no_bot(bot: MatchableBot) -> bool:
    return bot.fails_by_own_fault and bot.language == "unknown"


def _share_within_teams(
    matches: list[StudentMatch], bots: dict[str, MatchableBot], remarks: list[str]
) -> list[StudentMatch]:
    """Return the matches with each team's only working bot given to all its members, and add notes to `remarks`."""
    teams: dict[str, list[int]] = defaultdict(list)
    for row, match in enumerate(matches):
        if match.student.team:
            teams[letters_and_digits(match.student.team)].append(row)
    updated = list(matches)
    teams_with_several_bots = []
    for rows in teams.values():
        team = _Team([matches[row] for row in rows], bots)
        for row in rows:
            updated[row] = team.match_of(matches[row])
        if team.is_certain and len(team.choices) > 1:
            teams_with_several_bots.append(f"{team.name} ({format_list(sorted(team.choices))})")
    if teams_with_several_bots:
        remarks.append(
            f"These teams sent several bots, so each member keeps their own: {'; '.join(teams_with_several_bots)}. To "
            "give a team one bot, use the roster's `matches`."
        )
    return updated


class _Team:
    """A team holds the students who have the same team or group on the roster, and the bots that they sent."""

    def __init__(self, members: list[StudentMatch], bots: dict[str, MatchableBot]) -> None:
        self._bots = bots
        self.name = members[0].student.team
        self._is_small = len(members) <= MAX_TEAM_SIZE
        sent = sorted({member.bot for member in members} - {""}, key=lambda name: (_holds_no_bot(bots[name]), name))
        self._working = [name for name in sent if not bots[name].fails_by_own_fault]
        first_by_fingerprint = {bots[name].fingerprint: name for name in reversed(self._working)}
        self.choices = list(first_by_fingerprint.values()) or sent[:1]
        self._unclear_members = [member.student.full_label for member in members if member.status == UNCLEAR]
        # A platform names only a team's submission after a group. A student may name a file after a large lab group.
        is_shown_by_download = any(
            member.matched_by == BY_TEAM_NAME and (self._is_small or bots[member.bot].receipt) for member in members
        )
        self.is_certain = members[0].student.team_is_stated or is_shown_by_download

    def match_of(self, member: StudentMatch) -> StudentMatch:
        """Return a member's match, once the submissions of the other members are taken into account."""
        if member.matched_by == BY_TEAM_NAME and not self.is_certain:
            return replace(member, matched_by=BY_GROUP, own_submission="", is_team_submission=False)
        if member.status == UNCLEAR or member.bot in self._working or member.matched_by == BY_TEACHER:
            return member
        if self._unclear_members and not self._working:
            return _as_unclear(member, f"Their teammate {self._unclear_members[0]} is unclear.")
        if len(self.choices) == 1 and (self._working or not member.bot):
            matched_by = BY_TEAM if self.is_certain else BY_GROUP
            return replace(member, status=MATCHED, bot=self.choices[0], matched_by=matched_by, is_team_submission=False)
        if len(self.choices) > 1 and (not member.bot or _holds_no_bot(self._bots[member.bot])):
            if self.is_certain:
                return _as_unclear(member, f"Their team sent several bots: {' or '.join(sorted(self.choices))}.")
            if self._is_small and not member.bot:
                note = f"Their group {self.name} may be a team, and it sent {format_list(sorted(self.choices))}."
                return replace(member, note=note)
        return member


def _as_unclear(match: StudentMatch, note: str) -> StudentMatch:
    return replace(match, status=UNCLEAR, bot="", matched_by="", note=note, is_team_submission=False)


def _explain_unused(
    name: str, claims: list[OwnerClaim], matches: list[StudentMatch], index: RosterIndex
) -> UnusedSubmission:
    owners = [matches[row] for claim in claims if claim.matched_by for row in sorted(claim.rows)]
    if owners and all(owner.bot for owner in owners):
        return UnusedSubmission(name, SET_ASIDE, f"{owners[0].student.full_label} is graded on {owners[0].bot}.")
    rows = {row for claim in claims for row in claim.rows}
    doubt = next((claim.doubt for claim in claims if claim.doubt), "")
    if rows:
        return UnusedSubmission(
            name, UNCLEAR, f"It may be by {index.format_students(rows)}, but {doubt or 'so may another'}."
        )
    return UnusedSubmission(
        name, UNMATCHED, f"It is not matched, because {doubt or 'no row has its id or its whole name'}."
    )


def _remark_on_other_senders(bot: MatchableBot, claims: list[OwnerClaim], matches: list[StudentMatch]) -> str:
    """Return a remark if a matched submission may belong to other students as well, or else ""."""
    senders = len(bot.receipt.senders) if bot.receipt else 0
    unmatched = sum(not claim.matched_by for claim in claims)
    if senders > 1 and unmatched:
        return f"{bot.name} has {senders} senders, of whom {unmatched} cannot be found on the roster."
    owners = [match for match in matches if match.bot == bot.name]
    if (
        len(owners) == 1
        and owners[0].is_team_submission
        and not owners[0].student.team
        and owners[0].matched_by != BY_TEACHER
    ):
        return (
            f"{bot.name} seems to be a group's, and is matched only to {owners[0].student.full_label}. Give the roster "
            "a `team` column, or name its senders in `matches`."
        )
    return ""
