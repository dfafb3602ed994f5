"""Say which version a team is graded on, whether it came in time, and what lateness costs."""

from dataclasses import dataclass
from datetime import datetime

from arena.classroom.lateness import Lateness
from arena.common.text import format_count
from arena.common.times import format_time
from arena.server.competition import OPEN, Competition
from arena.server.deadlines import Calendar
from arena.server.entries import TeamEntry
from arena.server.uploads import CHECKING, REJECTED

_SECONDS_PER_UNIT = (("day", 86_400), ("hour", 3600), ("minute", 60))


@dataclass(frozen=True)
class GradingSummary:
    headline: str
    """This one sentence gives the graded version, whether it came in time, and what it costs if it did not."""
    details: str = ""
    """These sentences are about checks that are under way, and about the deadline."""
    time: datetime | None = None
    """If `details` ends with a time, a page can add it in the reader's own zone, before `ending`."""
    ending: str = ""
    days_late_now: int = 0
    """An upload that is sent now would be so many days late."""
    cost_now: str | None = None
    """This is what an upload that is sent now would cost, if it would be late and would still be taken."""
    may_upload: bool = True

    @property
    def text(self) -> str:
        return f"{self.headline} {self.details}{self.ending}".strip()


def summarise_grading(competition: Competition, entry: TeamEntry, calendar: Calendar, now: float) -> GradingSummary:
    counts = "will be graded" if competition.stage == OPEN else "is graded"
    headline = _describe_graded_version(entry, counts if competition.league.grading else "goes into the final")
    outlook = _describe_what_may_follow(entry, calendar)
    if competition.stage != OPEN:
        return GradingSummary(headline, outlook, may_upload=False)
    lateness = calendar.lateness(entry.members, now)
    if lateness is None:
        return GradingSummary(headline, f"{outlook} There is no deadline yet.".strip())
    last_second = lateness.last_second_in_time
    if lateness.days:
        deadline = "extension ended on" if lateness.extension else "deadline was"
        details = f"{outlook} The {deadline} {calendar.format_due_time(lateness)}".strip()
        due = lateness.due.replace(tzinfo=last_second.tzinfo)
        if calendar.is_too_late(lateness):
            ending = ". The bot can no longer be changed."
            return GradingSummary(headline, details, due, ending, lateness.days, may_upload=False)
        cost = lateness.describe_cost()
        ending = f". A new upload is {format_count(lateness.days, 'day')} late, and costs {cost}."
        return GradingSummary(headline, details, due, ending, lateness.days, cost)
    time_left = _format_time_left(last_second.timestamp() - now)
    until = f"{format_time(last_second.replace(tzinfo=None))} ({lateness.deadline.zone})"
    details = f"{outlook} The time for new uploads ends in {time_left}, on {until}".strip()
    ending = ", by an extension." if lateness.extension else "."
    if lateness.deadline.grace_seconds:
        ending += f" That includes a grace period after {format_time(lateness.due)}."
    first_late = calendar.lateness(entry.members, last_second.timestamp() + 1)
    assert first_late is not None
    later = f"costs {first_late.describe_cost()}" if calendar.accepts_late_work else "is refused"
    if lateness.deadline.per_day.amount:
        later += " on the first day"
    return GradingSummary(headline, details, last_second, f"{ending} A later upload {later}.")


def describe_lateness(lateness: Lateness | None) -> str:
    """Return words such as "came in time", or "" if there is no deadline."""
    if lateness is None:
        return ""
    if not lateness.days:
        return "came in time"
    return f"came {format_count(lateness.days, 'day')} late, which costs {lateness.describe_cost()}"


def _describe_graded_version(entry: TeamEntry, counts: str) -> str:
    """`counts` says what happens to the version, such as "will be graded"."""
    upload = entry.graded
    if upload is None:
        return f"Nothing {counts}, because there is no upload."
    number = entry.number_of(upload)
    if entry.is_retired:
        return f"Nothing {counts}, because the staff retired version {number}."
    if upload.state == REJECTED:
        sentence = f"No version has passed its check, so version {number} {counts}"
    elif upload.state == CHECKING:
        sentence = f"Version {number} {counts} once it passes its check"
    else:
        sentence = f"Version {number} {counts}"
    return f"{sentence}, and it {describe_lateness(entry.lateness)}." if entry.lateness else f"{sentence}."


def _describe_what_may_follow(entry: TeamEntry, calendar: Calendar) -> str:
    if entry.graded and entry.graded.state == REJECTED:
        return "It gets one more try in the final. If it fails there too, it earns nothing."
    if not entry.pending or entry.pending[0] == entry.graded:
        return ""
    upload = entry.pending[0]
    lateness = entry.lateness_of(upload, calendar)
    price = f" It {describe_lateness(lateness)}." if lateness and lateness.days else ""
    return f"Version {entry.number_of(upload)} takes its place if it passes its check.{price}"


def _format_time_left(seconds: float) -> str:
    """Return the two largest units, rounded down, so that nobody is promised more time than they have."""
    parts: list[str] = []
    for unit, unit_seconds in _SECONDS_PER_UNIT:
        number, seconds = divmod(max(seconds, 0), unit_seconds)
        if number or parts:
            parts.append(format_count(int(number), unit) if number else "")
    return " and ".join(filter(None, parts[:2])) or "less than a minute"
