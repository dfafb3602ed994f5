"""Work out how late a submission was, and what that costs."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from arena.common.times import format_time, parse_time_zone
from arena.league.grading import Deadline, Extension, Penalty

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    deadline: Deadline
    due: datetime
    """This is the deadline or its extension, as a local time in the deadline's zone."""
    time: datetime | None
    """This is the time of submission, as a local time in the deadline's zone. It is None if it is not known."""
    days: int
    """This counts the days late, and a day that has started counts in full."""
    extension: Extension | None = None
    is_unknown: bool = False
    """This is true if nothing proves how late the submission was. `days` is then only a proposal."""

    def penalty(self, grade: float) -> float:
        """Return the points to subtract from this grade. They never exceed the grade."""
        if not self.days:
            return 0.0
        deadline = self.deadline
        amount = deadline.once.deduction_from(grade) + self.days * deadline.per_day.deduction_from(grade)
        max_penalty = deadline.at_most.deduction_from(grade) if deadline.at_most else grade
        return round(max(0.0, min(amount, max_penalty, grade)), 2)

    @property
    def last_second_in_time(self) -> datetime:
        """Return the end of the deadline or the extension, with the grace period, in the deadline's zone."""
        end = _last_second_of(self.due) + timedelta(seconds=int(self.deadline.grace_seconds))
        return end.replace(tzinfo=parse_time_zone(self.deadline.zone))

    def describe_cost(self) -> str:
        """Return what the penalty is before the grade is known, such as "2 points and 10% of the grade"."""
        deadline = self.deadline
        amounts = {False: 0.0, True: 0.0}
        amounts[deadline.once.is_a_share] += deadline.once.amount
        amounts[deadline.per_day.is_a_share] += self.days * deadline.per_day.amount
        penalties = [Penalty(amount, is_a_share) for is_a_share, amount in amounts.items() if amount]
        if not (self.days and penalties):
            return "nothing"
        cap = deadline.at_most
        if cap and [penalty.is_a_share for penalty in penalties] == [cap.is_a_share]:
            return _describe_penalty(min(cap, penalties[0], key=lambda penalty: penalty.amount))
        cost = " and ".join(map(_describe_penalty, penalties))
        return f"{cost} (at most {_describe_penalty(cap)})" if cap else cost

    def describe(self) -> str:
        """Return a sentence about the lateness or the extension, or "" if there is nothing to say."""
        due = f"{'its extension to' if self.extension else 'the deadline of'} {format_time(self.due)}"
        if self.time is None:
            return "The platform marks it late." if self.days else ""
        if self.days:
            return f"Sent on {format_time(self.time)}, which is in day {self.days:,} after {due}."
        return f"Sent on {format_time(self.time)}, in time for {due}." if self.extension else ""


def compute_lateness(
    deadline: Deadline, extensions: list[Extension], time: datetime | None, marked_late: bool | None
) -> Lateness:
    """Return the lateness of a submission that came at `time`.

    `extensions` are those of all the students who share the submission, and the latest one applies, unless the
    deadline is even later. `marked_late` is the platform's own mark, which is used only if `time` is None.
    """
    deadline_time = _to_local_time(deadline.time, deadline)
    extensions = [extension for extension in extensions if _to_local_time(extension.until, deadline) > deadline_time]
    extension = max(extensions, key=lambda candidate: _to_local_time(candidate.until, deadline), default=None)
    due = _to_local_time(extension.until if extension else deadline.time, deadline)
    if time is not None:
        time = _to_local_time(time, deadline)
        overdue = time - _last_second_of(due)
        days = ceil(overdue / _DAY) if overdue.total_seconds() > deadline.grace_seconds else 0
        return Lateness(deadline, due, time, days, extension)
    if not marked_late:
        return Lateness(deadline, due, None, 0, extension, is_unknown=marked_late is None)
    may_be_in_time = bool(extension or deadline.grace_seconds)
    is_unknown = may_be_in_time or bool(deadline.per_day.amount)
    return Lateness(deadline, due, None, 0 if may_be_in_time else 1, extension, is_unknown)


def _last_second_of(due: datetime) -> datetime:
    """Return the last second of a deadline. One without seconds lasts for its whole minute, so 23:59 is 23:59:59."""
    return due if due.second else due.replace(second=59)


def _describe_penalty(penalty: Penalty) -> str:
    if penalty.is_a_share:
        return f"{100 * min(penalty.amount, 1):g}% of the grade"
    return f"{penalty.amount:g} {'point' if penalty.amount == 1 else 'points'}"


def _to_local_time(time: datetime, deadline: Deadline) -> datetime:
    """Return the time in the deadline's zone, with the zone removed. A time without a zone is already local.

    Local times are compared, so that a calendar day counts as one day even when the clocks change.
    """
    return time.astimezone(parse_time_zone(deadline.zone)).replace(tzinfo=None) if time.tzinfo else time
