"""Work out which bots come from one team or one student. A likeness between those means nothing."""

from collections import defaultdict
from collections.abc import Sequence

from arena.common.text import letters_and_digits
from arena.league.platforms import moodle
from arena.league.roster.matching import IGNORED, SET_ASIDE, match_roster
from arena.league.roster.student import Roster, Student
from arena.results.store.records import StoredBot


def teams_by_bot(bots: Sequence[StoredBot], roster: Roster | None) -> dict[str, str]:
    """Map each bot's name to its team, or to "" if it is not known to have one.

    A bot that was set aside for another one, or that the league ignores, counts for nobody and is left out.
    """
    students: dict[str, Student] = {}
    unused = set()
    if roster:
        matching = match_roster(roster, bots)
        students = {match.bot: match.student for match in matching.matches}
        unused = {item.bot for item in matching.unused_submissions if item.status in (SET_ASIDE, IGNORED)}
    return {bot.name: _team_of(bot, students.get(bot.name, Student(""))) for bot in bots if bot.name not in unused}


def students_by_bot(bots: Sequence[StoredBot], roster: Roster | None) -> dict[str, frozenset[str]]:
    """Map each bot's name to keys for the students whose work it is. A student has the same key on every roster.

    The key needs both an id and a name, because another year's class may have a namesake, or use the same ids again.
    """
    students = defaultdict(set)
    for match in match_roster(roster, bots).matches if roster else ():
        student = match.student
        if match.bot and student.id and student.name:
            students[match.bot].add(f"{student.id} {letters_and_digits(student.label)}")
    return {bot: frozenset(keys) for bot, keys in students.items()}


def _team_of(bot: StoredBot, student: Student) -> str:
    # Moodle's grading worksheet has a column of groups only if the students submit as teams.
    is_from_worksheet = moodle.NAME in dict(student.platform_ids)
    if student.team and (student.team_is_stated or is_from_worksheet):
        return letters_and_digits(student.team)
    if bot.receipt and bot.receipt.platform == moodle.NAME:
        return moodle.team_before_name(bot.receipt.senders[0].name, student.name)
    return ""
