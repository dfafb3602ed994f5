"""Find out when a submission came, and ask if its late penalty depends on a time that is not proven."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from arena.classroom import questions
from arena.classroom.lateness import Lateness, compute_lateness
from arena.classroom.questions import Question, make_question, override_advice
from arena.common.text import format_count
from arena.common.times import comparable_time, format_time
from arena.league.grading import Deadline, Extension
from arena.league.roster.student import Student
from arena.results.store.grade_history import WorkSeen, work_of
from arena.results.store.records import StoredBot

_MAX_TIME_BEFORE_DEADLINE = timedelta(days=366)
"""An earlier time in a roster is assumed to be misread. For example, 26/11/05 may have its year first."""


@dataclass(frozen=True)
class SubmissionRecords:
    """These records are all that is known about when one submission came, and when it was due."""

    bot: StoredBot
    sender: Student
    """The roster's row of this student gives the submission's time, if any row does."""
    history: Sequence[WorkSeen]
    """This holds the times that earlier rosters gave for the sender's work."""
    extensions: list[Extension]
    time_from_teacher: datetime | None


def find_lateness(records: SubmissionRecords, deadline: Deadline, points: float) -> tuple[Lateness, Question | None]:
    """Return the lateness that arena proposes for a bot with these points, and a question if it is not proven.

    The time comes from an override, or else from the platform's receipt, or else from the roster.
    """
    receipt = records.bot.receipt
    if time := records.time_from_teacher or (receipt.time if receipt else None):
        return compute_lateness(deadline, records.extensions, time, None), None
    earliest = comparable_time(deadline.time) - _MAX_TIME_BEFORE_DEADLINE
    times = [time for time in records.sender.listed_times if comparable_time(time) > earliest]
    if times:
        lateness, doubt = _lateness_from_roster(records, times, deadline, points)
    else:
        lateness = compute_lateness(deadline, records.extensions, None, receipt.is_late if receipt else None)
        doubt = _describe_missing_time(records) if lateness.is_unknown else ""
    if not (doubt and points > 0 and deadline.has_penalty):
        return lateness, None
    proposed = f"Count it as {format_count(lateness.days, 'day')} late." if lateness.days else "Count it as in time."
    facts = [work_of(records.bot), times, lateness.due, lateness.days]
    otherwise = override_advice(records.sender, "submitted: YYYY-MM-DD HH:MM", "Update the roster or, to give the time")
    return lateness, make_question(questions.TIME, [records.bot.version, *facts], doubt, proposed, otherwise)


def ask_about_newer_submission(bot: StoredBot, sender: Student, history: Sequence[WorkSeen]) -> Question | None:
    """Return a question if a platform's export shows a later submission than the one that is in the download."""
    if not sender.listed_times or not sender.platform_ids or (bot.receipt and bot.receipt.time):
        return None
    earlier_work_time = _time_of_earlier_work(bot, history) or datetime.min
    first_time = next(
        (seen.time for seen in history if seen.work == work_of(bot) and seen.time > earlier_work_time), None
    )
    if first_time is None or comparable_time(sender.listed_times[0]) - first_time < timedelta(minutes=1):
        return None
    return make_question(
        questions.TIME,
        [bot.version, "newer", sender.listed_times],
        f"The roster gave {format_time(first_time)} for the same files, and now gives "
        f"{format_time(sender.listed_times[0])}. The download may lack their last submission.",
        "Grade these files, with the later time.",
        "Download the submissions again, and run the league with --update.",
    )


def _lateness_from_roster(
    records: SubmissionRecords, times: Sequence[datetime], deadline: Deadline, points: float
) -> tuple[Lateness, str]:
    """Return the lateness by the roster's most likely time, and the reason to doubt it, if there is one."""
    readings = [compute_lateness(deadline, records.extensions, time, None) for time in times]
    # Of two days, the one nearer to the deadline is more likely. Within one day, the earliest time is used.
    lateness = min(readings, key=lambda reading: abs((reading.time or reading.due).date() - reading.due.date()))
    earlier_work_time = _time_of_earlier_work(records.bot, records.history)
    if earlier_work_time and comparable_time(times[-1]) <= earlier_work_time:
        doubt = f"Their work has changed, but the roster still gives {format_time(lateness.time or times[-1])}."
        return replace(lateness, is_unknown=True), doubt
    if len({reading.penalty(points) for reading in readings}) > 1:
        doubt = (
            f"The roster has {records.sender.record_of_submission}, which may mean any of "
            f"{', '.join(map(format_time, times))}."
        )
        return replace(lateness, is_unknown=True), doubt
    return lateness, ""


def _time_of_earlier_work(bot: StoredBot, history: Sequence[WorkSeen]) -> datetime | None:
    """Return the time that the roster first gave for the work that this bot replaced, if it replaced any."""
    if bot.program and bot.program.recipe.chosen:  # The teacher's `entry` changed the files, and not the student.
        return None
    first_times: dict[str, datetime] = {}
    for seen in history:
        if seen.work == work_of(bot):
            break
        # Earlier work may itself have been seen first under a time that was out of date.
        if seen.work not in first_times and seen.time > max(first_times.values(), default=datetime.min):
            first_times[seen.work] = seen.time
    return max(first_times.values(), default=None)


def _describe_missing_time(records: SubmissionRecords) -> str:
    receipt = records.bot.receipt
    if receipt and receipt.is_late:
        return f"{receipt.platform} marks it late, but gives no time."
    if any(map(str.isdigit, records.sender.record_of_submission)):
        return f"The roster has {records.sender.record_of_submission}, which arena cannot read as a time."
    return "Neither the download nor the roster says when it came. A roster can have a column `submitted`."
