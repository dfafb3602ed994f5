"""Ties submissions to the roster. It never guesses between two candidates: a wrong match is a wrong grade."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.common.text import listing, squash
from arena.league.roster.claims import BY_HAND, Entrant, called, weigh
from arena.league.roster.index import Finding, RosterIndex
from arena.league.roster.student import Roster, Student

MATCHED, MISSING, UNCLEAR, UNMATCHED, SET_ASIDE, IGNORED = (
    "matched", "missing", "unclear", "unmatched", "set aside", "ignored"
)  # fmt: skip


@dataclass(frozen=True)
class Match:
    """What became of one row of the roster."""

    student: Student
    status: str
    bot: str = ""
    by: str = ""
    note: str = ""
    own: str = ""
    """What they sent themselves, which a teammate's may have replaced."""
    is_a_teams: bool = False
    """Whether the platform has it as a group's."""


@dataclass(frozen=True)
class Stray:
    """A submission that counts for nobody."""

    bot: str
    status: str
    note: str = ""


@dataclass(frozen=True)
class Matching:
    matches: list[Match]
    """In the roster's order."""
    strays: list[Stray]
    open_questions: list[str]
    """The submissions that may yet be a missing student's. While there are any, nobody gets 0 for having none."""
    remarks: list[str]


def match_roster(roster: Roster, bots: Sequence[Entrant]) -> Matching:
    submissions = {bot.name: bot for bot in bots if bot.author and not bot.staff}
    index, remarks = RosterIndex(roster.students), list(roster.notes)
    ignored = {bot.name for reference in roster.ignored for bot in called(reference, [*submissions.values()])}
    findings = weigh(index, [bot for name, bot in submissions.items() if name not in ignored])
    matches = [_match(student, row, findings, submissions) for row, student in enumerate(roster.students)]
    matches = _share_within_teams(matches, submissions, remarks)
    strays = [Stray(name, IGNORED, "The league's `ignore` lists it.") for name in submissions if name in ignored]
    used = {match.bot for match in matches}
    strays += [_stray(name, own, matches, index) for name, own in findings.items() if name not in used]
    questions = [stray.bot for stray in strays if stray.status in (UNMATCHED, UNCLEAR)]
    for name, own in findings.items():
        if name in used and (remark := _on_other_senders(submissions[name], own, matches)):
            questions.append(name)
            remarks.append(remark)
    for student in roster.students:
        if student.bot and not called(student.bot, [*submissions.values()]):
            remarks.append(
                f"The submission of {student.full_label} is given as '{student.bot}', but there is none such."
            )
    return Matching(matches, strays, questions, remarks)


def _match(student: Student, row: int, findings: dict[str, list[Finding]], bots: dict[str, Entrant]) -> Match:
    about = [(name, finding) for name, own in findings.items() for finding in own if row in finding.rows]
    sure = {name: finding for name, finding in reversed(about) if finding.by}
    doubtful = [name for name, finding in about if not finding.by and name not in sure]
    # A stranger of the same name does not unsettle a match by id, but a second file that may be their own does.
    if sure and any(finding.by != "name" for finding in sure.values()):
        doubtful = []
    fitting = _likeliest(sure, bots)
    if len(fitting) == 1 and not doubtful:
        [name] = fitting
        return Match(student, MATCHED, name, sure[name].by, own=name, is_a_teams=sure[name].is_a_teams)
    if candidates := sorted({*fitting, *doubtful}):
        return Match(student, UNCLEAR, note=f"Could be {' or '.join(candidates)}.")
    return Match(student, MISSING)


def _likeliest(sure: dict[str, Finding], bots: dict[str, Entrant]) -> list[str]:
    """Of one student's submissions: a bot before a report, their own before their team's, and one of equal copies."""
    names = [name for name in sure if not _is_no_bot(bots[name])] or list(sure)[:1]
    names = [name for name in names if not sure[name].is_a_teams] or names
    return sorted({bots[name].fingerprint: name for name in sorted(names, reverse=True)}.values())


def _is_no_bot(bot: Entrant) -> bool:
    return bot.fails_by_itself and bot.language == "unknown"


def _share_within_teams(matches: list[Match], bots: dict[str, Entrant], remarks: list[str]) -> list[Match]:
    """A team's one working bot counts for all its members."""
    teams: dict[str, list[int]] = defaultdict(list)
    for row, match in enumerate(matches):
        if match.student.team:
            teams[squash(match.student.team)].append(row)
    shared, lent, divided = list(matches), [], []
    for rows in teams.values():
        members = [matches[row] for row in rows]
        sent = sorted({member.bot for member in members} - {""}, key=lambda name: (_is_no_bot(bots[name]), name))
        working = [name for name in sent if not bots[name].fails_by_itself]
        choices = [*{bots[name].fingerprint: name for name in reversed(working)}.values()] or sent[:1]
        undecided = [member.student.full_label for member in members if member.status == UNCLEAR]
        takers = []
        for row, member in zip(rows, members, strict=True):
            if member.status == UNCLEAR or member.bot in working or member.by == BY_HAND:
                continue
            if undecided and not working:
                shared[row] = Match(
                    member.student, UNCLEAR, note=f"Their teammate {undecided[0]} is unclear.", own=member.own
                )
            elif len(choices) == 1 and (working or not member.bot):
                shared[row] = replace(member, status=MATCHED, bot=choices[0], by="team", is_a_teams=False)
                takers.append(member.student.label)
            elif len(choices) > 1 and (not member.bot or _is_no_bot(bots[member.bot])):
                note = f"Their team sent several bots: {' or '.join(sorted(choices))}."
                shared[row] = Match(member.student, UNCLEAR, note=note, own=member.own)
        if takers:
            lent.append(f"{members[0].student.team} ({choices[0]}, also for {listing(takers)})")
        if len(choices) > 1:
            divided.append(f"{members[0].student.team} ({listing(sorted(choices))})")
    way_out = "If these are not teams, add `teams: off` to the league file."
    if lent:
        remarks.append(f"One member's submission counts for the whole team: {'; '.join(lent)}. {way_out}")
    if divided:
        remarks.append(
            f"Teams that sent several bots, whose members each keep their own: {'; '.join(divided)}. "
            f"The roster's `matches` can give a team one. {way_out}"
        )
    return shared


def _stray(name: str, findings: list[Finding], matches: list[Match], index: RosterIndex) -> Stray:
    owners = [matches[row] for finding in findings if finding.by for row in sorted(finding.rows)]
    if owners and all(owner.bot for owner in owners):
        return Stray(name, SET_ASIDE, f"{owners[0].student.full_label} is graded on {owners[0].bot}.")
    rows = {row for finding in findings for row in finding.rows}
    doubt = next((finding.doubt for finding in findings if finding.doubt), "")
    if rows:
        return Stray(name, UNCLEAR, f"It may be by {index.labels(rows)}, but {doubt or 'so may another'}.")
    return Stray(name, UNMATCHED, f"Not matched, since {doubt or 'no row has its id or its whole name'}.")


def _on_other_senders(bot: Entrant, findings: list[Finding], matches: list[Match]) -> str:
    """A submission that is matched may be somebody else's as well."""
    if bot.receipt and len(bot.receipt.senders) > 1 and (lost := sum(not finding.by for finding in findings)):
        return f"{bot.name} has {len(bot.receipt.senders)} senders, of whom {lost} cannot be found on the roster."
    owners = [match for match in matches if match.bot == bot.name]
    if len(owners) == 1 and owners[0].is_a_teams and not owners[0].student.team and owners[0].by != BY_HAND:
        return (
            f"{bot.name} seems to be a group's, and is matched only to {owners[0].student.full_label}. Give the roster "
            "a `team` column, or name its senders in `matches`."
        )
    return ""
