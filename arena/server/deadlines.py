"""Keep track of when each team's work is due.

Lateness is judged by the same code that grades it.
"""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from http import HTTPStatus

import msgspec

from arena.classroom.lateness import Lateness, compute_lateness
from arena.common.errors import InputError
from arena.common.text import one_line, quote
from arena.common.times import format_time, parse_time, parse_time_zone
from arena.league.grading import Deadline, Extension, ServerOverrides
from arena.league.roster.index import RosterIndex
from arena.league.roster.student import Student
from arena.server.accounts import Account, Team, list_accounts
from arena.server.competition import OPEN, Competition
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
                f"{quote(zone, 60)} is no time zone. Write one such as Europe/Paris, UTC or +01:00."
            )
        deadline = Deadline(_parse_local_time(when), zone)
    with competition.database.transaction():
        competition.mark_final_outdated("The deadline was changed")
        competition.database.set_fact("deadline", msgspec.to_builtins(deadline))


def set_extension(competition: Competition, team: Team, when: str, reason: str) -> None:
    """Give a team an extension until `when`, in the deadline's time zone. If `when` is empty, remove the extension."""
    if when.strip() and current_deadline(competition) is None:
        raise RequestRefusedError("An extension needs a deadline. Set that first.")
    until = _parse_local_time(when).isoformat() if when.strip() else None
    reason = one_line(reason.strip()[:_MAX_REASON_LENGTH]) if until else ""
    with competition.database.transaction():
        competition.mark_final_outdated("An extension was changed")
        statement = "UPDATE teams SET extended_to = ?, extension_reason = ? WHERE id = ?"
        competition.database.execute(statement, until, reason, team.id)


class Calendar:
    """A calendar holds the current deadline and extensions, and says whether a team is late."""

    def __init__(self, competition: Competition) -> None:
        self.deadline = current_deadline(competition)
        self._league_extensions = _extensions_in_league_file(competition)

    @property
    def accepts_late_work(self) -> bool:
        """Return whether late uploads are accepted. They are only if the league sets a penalty for them."""
        return bool(self.deadline and self.deadline.has_penalty)

    def lateness(self, team: Team, time: float) -> Lateness | None:
        """Return when the team's work is due and how late it is at this time, or None if there is no deadline."""
        if self.deadline is None:
            return None
        extensions = [Extension(team.extended_to, team.extension_reason)] if team.extended_to else []
        extensions += self._league_extensions.get(team.id, [])
        return compute_lateness(self.deadline, extensions, to_datetime(time), None)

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


def require_in_time(competition: Competition, team: Team, time: float) -> None:
    """Refuse if the competition is closed or the team's time is up.

    Call this before anything that changes which version will be graded.
    """
    require_open(competition)
    calendar = Calendar(competition)
    if (lateness := calendar.lateness(team, time)) and calendar.is_too_late(lateness):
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


def _extensions_in_league_file(competition: Competition) -> dict[int, list[Extension]]:
    """Return the extensions that the league file gives, by team id."""
    if not (grading := competition.league.grading) or not grading.extensions:
        return {}
    accounts = tuple(list_accounts(competition.database))
    return _match_extensions_to_teams(tuple(grading.extensions.items()), class_roster(competition).students, accounts)


@lru_cache(maxsize=1)  # Every page and upload needs this, and matching a whole class is slow.
def _match_extensions_to_teams(
    extensions: tuple[tuple[str, Extension], ...], students: tuple[Student, ...], accounts: tuple[Account, ...]
) -> dict[int, list[Extension]]:
    index = RosterIndex(students)
    account_rows = rows_by_account(accounts, students)
    by_team = defaultdict(list)
    for name_or_id, extension in extensions:
        with suppress(InputError):  # The staff's page reports a name that cannot be matched, and grading refuses it.
            named_rows = index.resolve_reference(name_or_id, "")
            with_teammates = named_rows.union(*(index.find_by_team(students[row].team) for row in named_rows))
            for team in {account.team for account in accounts if account_rows.get(account.id) in with_teammates}:
                by_team[team or 0].append(extension)
    return by_team


def _parse_local_time(text: str) -> datetime:
    time = parse_time(text.replace("T", " ", 1) if text[:4].isdigit() else text, end_of_day=True)
    if time is None or time.tzinfo:
        raise RequestRefusedError(
            f"{quote(text, 60)} is no date and time. Write one such as 2026-11-03 23:59, without its zone."
        )
    return time
