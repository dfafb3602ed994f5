"""Keep track of when each team's work is due.

Lateness is judged by the same code that grades it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from http import HTTPStatus

import msgspec

from arena.classroom.lateness import Lateness, compute_lateness
from arena.common.errors import InputError
from arena.common.text import one_line, quote
from arena.common.times import format_time, parse_time, parse_time_zone
from arena.league.grading import Deadline, Extension, Grading, ServerOverrides
from arena.league.roster.index import RosterIndex
from arena.league.roster.student import Student
from arena.server.accounts import Account, list_accounts
from arena.server.competition import OPEN, Competition
from arena.server.database import Database
from arena.server.errors import RequestRefusedError
from arena.server.roster_matching import class_roster, rows_by_account

_MAX_REASON_LENGTH = 200


def settings_from_server(competition: Competition) -> ServerOverrides:
    """Return the grading settings that the staff made on the server's pages, and not in the league file."""
    return ServerOverrides(msgspec.convert(competition.database.fact("deadline"), Deadline | None))


def current_deadline(competition: Competition) -> Deadline | None:
    return settings_from_server(competition).effective_deadline(competition.league.grading)


def set_deadline(competition: Competition, when: str, zone: str) -> None:
    """Set the deadline. If `when` is empty, remove it, so that the league file's deadline applies again."""
    deadline = None
    if when.strip():
        zone = zone.strip()
        if not parse_time_zone(zone):
            raise RequestRefusedError(
                f"{quote(zone, 60)} is not a time zone. Write one such as Europe/Paris, UTC or +01:00."
            )
        deadline = Deadline(_parse_local_time(when), zone)
    with competition.database.transaction():
        competition.mark_final_outdated("The deadline was changed")
        competition.database.set_fact("deadline", msgspec.to_builtins(deadline))


def set_extension(competition: Competition, members: Sequence[Account], when: str, reason: str) -> None:
    """Give a team's members an extension until `when`, in the deadline's zone. If `when` is empty, remove it.

    The extension belongs to each of them, so they keep it if they change teams.
    """
    if when.strip() and current_deadline(competition) is None:
        raise RequestRefusedError("An extension needs a deadline. Set that first.")
    until = _parse_local_time(when).isoformat() if when.strip() else None
    reason = one_line(reason.strip()[:_MAX_REASON_LENGTH])
    database = competition.database
    with database.transaction():
        competition.mark_final_outdated("An extension was changed")
        for member in members:
            database.execute("DELETE FROM extensions WHERE account = ?", member.id)
            if until:
                database.execute("INSERT INTO extensions VALUES (?, ?, ?)", member.id, until, reason)


def extensions_on_server(database: Database) -> dict[int, Extension]:
    """Return the extensions that the staff gave on the server, by account id."""
    rows = database.rows("SELECT * FROM extensions ORDER BY account")
    return {account: Extension(datetime.fromisoformat(until), reason) for account, until, reason in rows}


@dataclass(frozen=True)
class _DatesInFiles:
    """These dates come from the league file and the roster. The keys are account ids."""

    extensions: dict[int, list[Extension]]
    submitted: dict[int, datetime]
    """An override can say when a student's work counts as sent."""


class Calendar:
    """A calendar holds the current deadline and extensions, and says whether students are late."""

    def __init__(self, competition: Competition, students: Iterable[Account] | None = None) -> None:
        """`students` defaults to the stored accounts."""
        self.deadline = current_deadline(competition)
        self._server_extensions = extensions_on_server(competition.database)
        self._in_files = _read_dates_in_files(competition, students)

    @property
    def accepts_late_work(self) -> bool:
        """Return whether late uploads are accepted. They are only if the league sets a penalty for them."""
        return bool(self.deadline and self.deadline.has_penalty)

    def lateness(self, people: Sequence[Account], time: float) -> Lateness | None:
        """Return when these people's work is due and how late it is at this time, or None if there is no deadline."""
        return self._lateness_at(people, to_datetime(time))

    def graded_lateness(self, people: Sequence[Account], arrived: float) -> Lateness | None:
        """Return the lateness of the upload that these people are graded on. An override may give another time."""
        times = filter(None, (self._in_files.submitted.get(person.id) for person in people))
        return self._lateness_at(people, next(times, to_datetime(arrived)))

    def server_extension(self, people: Sequence[Account]) -> Extension | None:
        """Return the latest extension that the staff gave to any of these people on the server."""
        extensions = filter(None, (self._server_extensions.get(person.id) for person in people))
        return max(extensions, key=lambda extension: extension.until, default=None)

    def _lateness_at(self, people: Sequence[Account], time: datetime) -> Lateness | None:
        if self.deadline is None:
            return None
        extensions = [extension for person in people for extension in self._in_files.extensions.get(person.id, ())]
        extensions += filter(None, [self.server_extension(people)])
        return compute_lateness(self.deadline, extensions, time, None)

    def is_too_late(self, lateness: Lateness | None) -> bool:
        return bool(lateness and lateness.days) and not self.accepts_late_work

    def format_time(self, time: float) -> str:
        zone = parse_time_zone(self.deadline.zone) if self.deadline else None
        return f"{to_datetime(time).astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"

    def format_due_time(self, lateness: Lateness) -> str:
        return f"{format_time(lateness.due)} ({lateness.deadline.zone})"

    def format_deadline(self) -> str | None:
        return self.format_due_time(compute_lateness(self.deadline, [], None, None)) if self.deadline else None


def require_open(competition: Competition) -> None:
    if competition.stage != OPEN:
        raise RequestRefusedError(
            "The competition is closed, so its bots can no longer be changed.", HTTPStatus.FORBIDDEN
        )


def require_in_time(competition: Competition, members: Sequence[Account], time: float) -> None:
    """Refuse if the competition is closed or the team's time is up.

    Call this before anything that changes which version will be graded.
    """
    require_open(competition)
    calendar = Calendar(competition)
    if (lateness := calendar.lateness(members, time)) and calendar.is_too_late(lateness):
        raise RequestRefusedError(
            f"The deadline was {calendar.format_due_time(lateness)}, so your bot can no longer be changed. Ask your "
            "teacher for an extension.",
            HTTPStatus.FORBIDDEN,
        )


def to_datetime(time: float) -> datetime:
    """Convert a timestamp to a UTC datetime in whole seconds.

    The fraction is dropped so that the last second of a deadline's minute is still in time.
    """
    return datetime.fromtimestamp(int(time), UTC)


def _read_dates_in_files(competition: Competition, students: Iterable[Account] | None) -> _DatesInFiles:
    config = competition.config
    grading = config.league.grading or Grading()
    submitted = tuple((name, override.submitted) for name, override in grading.overrides.items() if override.submitted)
    listed = config.roster.students if config.roster else ()
    if not (grading.extensions or submitted or any(student.extended_to for student in listed)):
        return _DatesInFiles({}, {})
    accounts = tuple(list_accounts(competition.database) if students is None else students)
    extensions = tuple(grading.extensions.items())
    return _match_dates_to_accounts(extensions, submitted, class_roster(competition).students, accounts)


@lru_cache(maxsize=4)  # Every page and upload needs this, and matching a whole class is slow.
def _match_dates_to_accounts(
    extensions: tuple[tuple[str, Extension], ...],
    submitted: tuple[tuple[str, datetime], ...],
    students: tuple[Student, ...],
    accounts: tuple[Account, ...],
) -> _DatesInFiles:
    index = RosterIndex(students)
    account_by_row = {row: account for account, row in rows_by_account(accounts, students).items()}

    def accounts_for(rows: Iterable[int]) -> Iterator[int]:
        """Yield the account of each row. A student who has no account passes their date on to their teammates."""
        for row in rows:
            if row in account_by_row:
                yield account_by_row[row]
            elif students[row].team_is_stated:
                yield from filter(None, map(account_by_row.get, index.find_by_team(students[row].team)))

    def accounts_named(name_or_id: str) -> Iterator[int]:
        with suppress(InputError):  # The staff's page reports a name that cannot be matched, and grading refuses it.
            yield from accounts_for(index.resolve_reference(name_or_id, ""))

    by_account = defaultdict(list)
    for name_or_id, extension in extensions:
        for account in accounts_named(name_or_id):
            by_account[account].append(extension)
    for row, student in enumerate(students):
        if student.extended_to:
            for account in accounts_for([row]):
                by_account[account].append(Extension(student.extended_to))
    times = {account: time for name_or_id, time in submitted for account in accounts_named(name_or_id)}
    return _DatesInFiles(dict(by_account), times)


def _parse_local_time(text: str) -> datetime:
    time = parse_time(text.replace("T", " ", 1) if text[:4].isdigit() else text, end_of_day=True)
    if time is None or time.tzinfo:
        raise RequestRefusedError(
            f"{quote(text, 60)} is not a date and time. Write one such as 2026-11-03 23:59, without its zone."
        )
    return time
