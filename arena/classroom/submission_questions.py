"""Make the questions about whose a submission is, and about a grade of 0."""

from collections.abc import Sequence

from arena.classroom import questions
from arena.classroom.forfeits import ForfeitLog
from arena.classroom.grade import Grade
from arena.classroom.history import GradingHistory
from arena.classroom.questions import Question, identity_of, make_question, override_advice
from arena.common.text import format_list, summarise_failure
from arena.common.times import format_time
from arena.league.grading import ServerOverrides
from arena.league.platforms.registry import PLATFORMS
from arena.league.roster.index import RosterIndex
from arena.league.roster.matching import UNCLEAR, Matching, StudentMatch, match_roster
from arena.league.roster.student import Roster, Student
from arena.referee.diagnosis import find_missing_library
from arena.results.store.records import StoredBot


def ask_about_match(match: StudentMatch) -> Question:
    name = identity_of(match.student)
    otherwise = f'Add `matches: {{"{name}": SUBMISSION}}` under the league\'s `roster`. matching.csv lists them all.'
    return make_question(questions.MATCH, [name, match.note], match.note, "", otherwise)


def ask_about_group(match: StudentMatch, bot: StoredBot) -> Question:
    own_work = "Their own submission cannot play" if match.own_submission else "No submission has their name"
    return make_question(
        questions.TEAM,
        [identity_of(match.student), match.student.team, bot.version],
        f"{own_work}. Their group {match.student.team} sent the bot '{bot.name}', but nothing says that this group is "
        "a team.",
        f"They are a team: grade them on '{bot.name}'.",
        "Add `teams: off` to the league file if the groups are not teams, or `teams: on` if they all are.",
    )


def ask_about_unchecked_upload(student: Student, bot: StoredBot) -> Question | None:
    if not (bot.receipt and bot.receipt.unchecked):
        return None
    return make_question(
        questions.UNCHECKED,
        [bot.version, bot.receipt.unchecked],
        f"{bot.receipt.unchecked} Their team's page on the server says why.",
        f"Grade them on their other upload, {bot.version}.",
        f"Repair the host, and grade again on the server. {override_advice(student)}",
    )


class MissingWorkFinder:
    """This searches every record for a sign that a student who has no submission did send something."""

    def __init__(
        self,
        roster: Roster,
        matching: Matching,
        bots: Sequence[StoredBot],
        withdrawn: Sequence[StoredBot],
        served: ServerOverrides | None,
    ) -> None:
        """`withdrawn` holds the students' versions that earlier runs entered, and that the last run did not."""
        self._matching = matching
        self._is_a_final = served is not None
        self._platforms = {
            bot.receipt.platform for bot in bots if bot.receipt and bot.name in matching.unresolved_submissions
        }
        self._earlier_matches = match_roster(roster, withdrawn).matches
        index = RosterIndex(roster.students)
        self._uploader_rows: set[int] = set()
        for sender in served.uploaders if served else ():
            self._uploader_rows |= index.find_by_exact_id(sender.platform_id) or index.find_by_name(sender.name)

    def ask(self, row: int, history: GradingHistory) -> Question | None:
        match = self._matching.matches[row]
        signs = self._signs(row, history)
        if not signs:
            return None
        name = identity_of(match.student)
        if self._matching.unresolved_submissions:
            advice = [platform.advice for platform in PLATFORMS if platform.name in self._platforms]
            fix = f'Add `matches: {{"{name}": SUBMISSION}}` or `ignore: [SUBMISSION]` under the league\'s `roster`.'
            otherwise = " ".join([fix, *advice])
        elif self._is_a_final:
            otherwise = f"Reopen the competition, and give them an extension. {override_advice(match.student)}"
        else:
            otherwise = f"Add their work, and run the league with --update. {override_advice(match.student)}"
        # The sentences are part of the question's id, so rewording one makes arena ask again.
        return make_question(questions.MISSING, [name, signs], " ".join(signs), "Give 0.", otherwise)

    def _signs(self, row: int, history: GradingHistory) -> list[str]:
        matches = self._matching.matches
        student = matches[row].student
        signs = [matches[row].note]
        if student.record_of_submission:
            signs.append(f"Their row has {student.record_of_submission}, but none of their work was found.")
        elif student.submitted:
            signs.append(
                f"The roster gives the time {format_time(student.submitted)}, but none of their work was found."
            )
        if student.bot:
            signs.append(f"Their submission is given as '{student.bot}', but none has that name.")
        earlier = self._earlier_matches[row]
        if earlier.own_submission or earlier.status == UNCLEAR:
            signs.append("An earlier run had a submission of theirs.")
        elif any(given.version for given in history.given[row]):
            signs.append("They were given a grade for a bot before.")
        if row in self._uploader_rows:
            signs.append("They, or a team that they were in, uploaded a bot to the server.")
        if student.unread_group and any(
            other.bot and other.student.unread_group == student.unread_group for other in matches
        ):
            signs.append(f"A classmate who also has {student.unread_group} sent a bot, and they may be a team.")
        if candidates := self._matching.unresolved_submissions:
            signs.append(
                f"These submissions match nobody for certain, and one may be theirs: {format_list(candidates)}."
            )
        return [sign for sign in signs if sign]


def ask_about_zero(grade: Grade, forfeit_log: ForfeitLog) -> Question:
    """Return the question for a student who would get 0 for their bot."""
    bot, marks = grade.bot, grade.marks
    assert bot is not None
    kind = questions.ZERO
    if bot.was_retired_by_staff:
        cause, evidence = "retired", bot.excluded or ""
    elif bot.excluded:
        library = find_missing_library(bot.excluded)
        if library or bot.may_be_blameless:
            kind = questions.HOST
        cause = str(bot.excluded_kind)
        evidence = f"It cannot play ({cause}). {f'{library}.' if library else summarise_failure(bot.excluded)}"
    elif marks and marks.never_finished:
        cause = "forfeits"
        if suspicion := forfeit_log.evidence_against_host(bot.version):
            kind = questions.HOST
        evidence = suspicion or f"It forfeited every game. {summarise_failure(forfeit_log.first_fault(bot.version))}"
    elif marks and marks.points > 0 and grade.penalty and grade.lateness:
        cause = "late"
        evidence = f"{grade.lateness.describe()} The late penalty removes all its {marks.points:g} points."
    else:
        cause, evidence = "no points", "It played, but earned no points."
    otherwise = override_advice(grade.match.student)
    if kind == questions.HOST:
        otherwise = (
            "Install what is missing, or list it under the league's `packages`. Then run the league with --update, or "
            f"grade again on the server. {otherwise}"
        )
    evidence = " ".join([evidence, *(bot.receipt.notes if bot.receipt else ())])
    return make_question(kind, [identity_of(grade.match.student), bot.version, cause], evidence, "Give 0.", otherwise)
