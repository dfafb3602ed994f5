"""How late a submission was, and what that costs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from arena.common.times import show_time, zone_called
from arena.league.grading import Deadline, Extension

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    deadline: Deadline
    due: datetime
    time: datetime | None
    """Both by the clock of the deadline's zone."""
    days: int | None
    """Each that was begun. None if it is late by an unknown time, on which its grade depends."""
    extension: Extension | None = None
    is_unknown: bool = False
    """Nothing says when it came, so it counts as in time."""

    def penalty(self, grade: float) -> float:
        if not self.days:
            return 0.0
        deadline = self.deadline
        amount = deadline.once.of(grade) + self.days * deadline.per_day.of(grade)
        most = deadline.at_most.of(grade) if deadline.at_most else grade
        return round(max(0.0, min(amount, most, grade)), 2)

    def sentence(self) -> str:
        due = f"{'its extension to' if self.extension else 'the deadline of'} {show_time(self.due)}"
        if self.days is None:
            return "The platform marks it late, but gives no time. Give it as `submitted` in `overrides`."
        if self.time is None:
            return "The platform marks it late." if self.days else ""
        if self.days:
            return f"Sent on {show_time(self.time)}, which is in day {self.days:,} after {due}."
        return f"Sent on {show_time(self.time)}, in time for {due}." if self.extension else ""


def lateness_of(
    deadline: Deadline, extensions: list[Extension], time: datetime | None, marked_late: bool | None
) -> Lateness:
    """`extensions` are those of all who share the submission."""
    extension = max(extensions, key=lambda each: _on_the_clock(each.until, deadline), default=None)
    due = _on_the_clock(extension.until if extension else deadline.time, deadline)
    if time is not None:
        time = _on_the_clock(time, deadline)
        overdue = time - (due if due.second else due.replace(second=59))  # 23:59 lasts a minute.
        days = ceil(overdue / _DAY) if overdue.total_seconds() > deadline.grace_seconds else 0
        return Lateness(deadline, due, time, days, extension)
    if not marked_late:
        return Lateness(deadline, due, None, 0, extension, is_unknown=marked_late is None)
    time_matters = deadline.per_day.amount or (deadline.once.amount and (extension or deadline.grace_seconds))
    return Lateness(deadline, due, None, None if time_matters else 1, extension)


def _on_the_clock(time: datetime, deadline: Deadline) -> datetime:
    """So that a day is a day, also when the clocks change."""
    return time.astimezone(zone_called(deadline.zone)).replace(tzinfo=None) if time.tzinfo else time
