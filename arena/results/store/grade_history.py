"""Define the entries of a store's grading history, which only ever grows.

The entries are stored as JSON, so their tags and fields must keep their names.
"""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from arena.common.times import comparable_time
from arena.league.grading import Grading, Override
from arena.league.roster.matching import Matching, StudentMatch, match_roster
from arena.results.store.records import LeagueSettings, StoredBot, timestamp


class StudentKey(msgspec.Struct, frozen=True):
    """A key holds what is needed to find a student again, after the roster has been edited."""

    id: str
    name: str
    bot: str = ""
    has_namesake: bool = False

    @classmethod
    def of(cls, match: StudentMatch) -> "StudentKey":
        return cls(match.student.id, match.student.name, match.bot, match.has_namesake)


class Performance(msgspec.Struct, frozen=True):
    """A performance holds all the evidence from a bot's games that its points depend on."""

    shares: dict[str, float]
    """For each staff bot, this is the share of games in which the bot finished ahead."""
    shares_without_luck: dict[str, float]
    rank: int
    ranked_by: str
    never_finished: bool = False


class _Entry(msgspec.Struct, frozen=True, kw_only=True, tag_field="entry"):
    date: str = msgspec.field(default_factory=timestamp)


class Answer(_Entry, frozen=True, tag="answer"):
    """The teacher accepted the answer that was proposed. The question's id is a hash of its evidence."""

    question: str
    evidence: str
    proposed: str


class GivenGrade(_Entry, frozen=True, tag="given"):
    """A grade was written to a gradebook, or was shown to its student."""

    student: StudentKey
    grade: float
    version: str = ""
    points: float | None = None
    """These are the points from the games, before lateness and rounding. They are None if the teacher set the grade."""
    performance: Performance | None = None
    days_late: int = 0
    teachers_change: str = ""
    """This describes the override or the edit that was in force, if any."""
    cause: str = ""
    """The cause says why this grade differs from the one that the student was given before."""
    column: str = ""
    """This is the title of the gradebook's column. It is empty if a server showed the grade."""
    cell: float | None = None
    """The cell differs from the grade if it was scaled."""
    replaced: str = ""
    """This is what the gradebook's cell held before."""


class TypedGrade(_Entry, frozen=True, tag="typed"):
    """The teacher typed over a grade in grades.csv."""

    student: StudentKey
    text: str | None
    """The text is None if the teacher took an earlier edit back."""
    version: str | None = None
    """The edit was made for this version. It is empty for no submission, and None if the file does not say."""
    has_played: bool = False
    override_reason: str = ""


class OverrideSeen(_Entry, frozen=True, tag="override"):
    """An override was first seen while these versions were entered, so it was made for one of them."""

    override: Override
    reference: str
    playing: list[str]
    left_out: list[str]


class WorkSeen(_Entry, frozen=True, tag="work"):
    """The roster gave this time of submission while a student's files had this hash."""

    student: StudentKey
    work: str
    time: datetime


HistoryEntry = Answer | GivenGrade | TypedGrade | OverrideSeen | WorkSeen
ENTRY_DECODER = msgspec.json.Decoder(HistoryEntry)


def work_of(bot: StoredBot) -> str:
    """Return a hash of what the student sent. Unlike the version, it does not depend on the league's settings."""
    return bot.program.source if bot.program else bot.fingerprint


def observe_league(
    settings: LeagueSettings, bots: Sequence[StoredBot], history: Sequence[HistoryEntry]
) -> list[HistoryEntry]:
    """Return the entries that the history lacks, about the overrides and the roster of these bots."""
    entries = observe_overrides(settings.grading, bots, history)
    roster = settings.full_roster
    if roster and any(student.listed_times for student in roster.students):
        entries += observe_work(match_roster(roster, bots), bots, history)
    return entries


def observe_overrides(
    grading: Grading | None, bots: Sequence[StoredBot], history: Sequence[HistoryEntry]
) -> list[HistoryEntry]:
    if grading is None or not bots:
        return []
    known = {(entry.reference, entry.override) for entry in history if isinstance(entry, OverrideSeen)}
    playing = [bot.version for bot in bots if not bot.excluded]
    left_out = [bot.version for bot in bots if bot.excluded]
    return [
        OverrideSeen(override, reference, playing, left_out)
        for reference, override in grading.overrides.items()
        if (reference, override) not in known
    ]


def observe_work(matching: Matching, bots: Sequence[StoredBot], history: Sequence[HistoryEntry]) -> list[HistoryEntry]:
    known = {(entry.student, entry.work, entry.time) for entry in history if isinstance(entry, WorkSeen)}
    work_by_name = {bot.name: work_of(bot) for bot in bots}
    entries: list[HistoryEntry] = []
    for match in matching.matches:
        if match.own_submission and (times := match.student.listed_times):
            facts = StudentKey.of(match), work_by_name[match.own_submission], comparable_time(times[-1])
            if facts not in known:
                entries.append(WorkSeen(*facts))
    return entries
