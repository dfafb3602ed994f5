"""Say in one sentence which version a team is graded on, whether it came in time, and what lateness costs."""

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
    """The sentence is in two parts, so that a page can give the time in the reader's own zone between them."""

    start: str
    time: datetime | None = None
    """`start` ends with this time, if it names one."""
    end: str = "."
    days_late_now: int = 0
    """An upload that is sent now would be so many days late."""
    cost_now: str | None = None
    """This is what an upload that is sent now would cost, if it would be late and would still be taken."""
    may_upload: bool = True

    @property
    def text(self) -> str:
        return self.start + self.end


def summarise_grading(competition: Competition, entry: TeamEntry, calendar: Calendar, now: float) -> GradingSummary:
    version = _describe_graded_version(entry, has_grading=competition.league.grading is not None)
    if competition.stage != OPEN:
        return GradingSummary(version, may_upload=False)
    lateness = calendar.lateness(entry.members, now)
    if lateness is None:
        return GradingSummary(f"{version}; there is no deadline yet")
    zone = lateness.deadline.zone
    last_second = lateness.last_second_in_time
    if lateness.days:
        deadline = "extension ended on" if lateness.extension else "deadline was"
        due = lateness.due.replace(tzinfo=last_second.tzinfo)
        start = f"{version}; the {deadline} {calendar.format_due_time(lateness)}"
        if calendar.is_too_late(lateness):
            return GradingSummary(start, due, ", so the bot can no longer be changed.", lateness.days, may_upload=False)
        cost = lateness.describe_cost()
        end = f", so a new upload is {format_count(lateness.days, 'day')} late and costs {cost}."
        return GradingSummary(start, due, end, lateness.days, cost)
    time_left = _format_time_left(last_second.timestamp() - now)
    clock_time = format_time(last_second.replace(tzinfo=None))
    start = f"{version}; the time for a new upload ends in {time_left}, on {clock_time} ({zone})"
    end = ", by an extension" if lateness.extension else ""
    if lateness.deadline.grace_seconds:
        end += f", with the grace period after {format_time(lateness.due)}"
    first_late = calendar.lateness(entry.members, last_second.timestamp() + 1)
    assert first_late is not None
    later = f"costs {first_late.describe_cost()}" if calendar.accepts_late_work else "is refused"
    if lateness.deadline.per_day.amount:
        later += " on the first day"
    return GradingSummary(start, last_second, f"{end}, and a later upload {later}.")


def describe_lateness(lateness: Lateness | None) -> str:
    """Return words such as "came in time", or "" if there is no deadline."""
    if lateness is None:
        return ""
    if not lateness.days:
        return "came in time"
    return f"came {format_count(lateness.days, 'day')} late, which costs {lateness.describe_cost()}"


def _describe_graded_version(entry: TeamEntry, has_grading: bool) -> str:
    counts = "is graded" if has_grading else "goes into the final"
    upload = entry.graded
    if upload is None:
        return f"Nothing {counts}, because there is no upload"
    version = f"version {entry.number_of(upload)}"
    if entry.is_retired:
        sentence = f"Nothing {counts}, because the staff retired {version}"
    else:
        if upload.state == REJECTED:
            sentence = (
                f"No version has passed its check, so the final tries {version} again, and it earns nothing unless it "
                "plays there"
            )
        else:
            sentence = f"{version.capitalize()} {counts}{' once it passes its check' * (upload.state == CHECKING)}"
        if lateness := describe_lateness(entry.lateness):
            sentence += f"{';' if upload.state == REJECTED else ', and'} it {lateness}"
    if (pending := entry.pending) and pending[0] != upload:
        sentence += f"; version {entry.number_of(pending[0])} replaces it if it passes its check"
    return sentence


def _format_time_left(seconds: float) -> str:
    """Return the two largest units, rounded down, so that nobody is promised more time than they have."""
    parts: list[str] = []
    for unit, unit_seconds in _SECONDS_PER_UNIT:
        number, seconds = divmod(max(seconds, 0), unit_seconds)
        if number or parts:
            parts.append(format_count(int(number), unit) if number else "")
    return " and ".join(filter(None, parts[:2])) or "less than a minute"
