"""When each team's work is due. Lateness is judged by the code that grades it."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from http import HTTPStatus

import msgspec

from arena.classroom.lateness import Lateness, lateness_of
from arena.common.errors import InputError
from arena.common.text import one_line, quote
from arena.common.times import read_time, show_time, zone_called
from arena.league.grading import Deadline, Extension, Served
from arena.league.roster.index import RosterIndex
from arena.league.roster.student import Student
from arena.server.accounts import Account, Team, accounts_in
from arena.server.competition import OPEN, Competition
from arena.server.membership import class_of, rows_by_account
from arena.server.refusals import Refused

_LONGEST_REASON = 200


def set_on_server(competition: Competition) -> Served:
    return Served(msgspec.convert(competition.database.fact("deadline"), Deadline | None))


def deadline_of(competition: Competition) -> Deadline | None:
    return set_on_server(competition).deadline_under(competition.league.grading)


def set_deadline(competition: Competition, when: str, zone: str) -> None:
    """With no time, the league file's holds again."""
    deadline = None
    if when.strip():
        if not zone_called(zone := zone.strip()):
            raise Refused(f"{quote(zone, 60)} is no time zone. Write one such as Europe/Paris, UTC or +01:00.")
        deadline = Deadline(_local_time(when), zone)
    with competition.database.transaction():
        competition.outdate_final("The deadline was changed")
        competition.database.set_fact("deadline", msgspec.to_builtins(deadline))


def set_extension(competition: Competition, team: Team, when: str, reason: str) -> None:
    """In the deadline's zone. With no time, it is taken back."""
    if when.strip() and deadline_of(competition) is None:
        raise Refused("An extension needs a deadline. Set that first.")
    until = _local_time(when).isoformat() if when.strip() else None
    reason = one_line(reason.strip()[:_LONGEST_REASON]) if until else ""
    with competition.database.transaction():
        competition.outdate_final("An extension was changed")
        statement = "UPDATE teams SET extended_to = ?, extension_reason = ? WHERE id = ?"
        competition.database.change(statement, until, reason, team.id)


class Calendar:
    """The deadline and the extensions, as they are now."""

    def __init__(self, competition: Competition) -> None:
        self.deadline = deadline_of(competition)
        self._stated = _stated_extensions(competition)

    @property
    def takes_late_work(self) -> bool:
        """Only where the league says what it costs."""
        return bool(self.deadline and (self.deadline.once.amount or self.deadline.per_day.amount))

    def lateness(self, team: Team, time: float) -> Lateness | None:
        if self.deadline is None:
            return None
        extensions = [Extension(team.extended_to, team.extension_reason)] if team.extended_to else []
        return lateness_of(self.deadline, [*extensions, *self._stated.get(team.id, ())], moment(time), None)

    def is_too_late(self, lateness: Lateness | None) -> bool:
        return bool(lateness and lateness.days) and not self.takes_late_work

    def shown(self, time: float) -> str:
        zone = zone_called(self.deadline.zone) if self.deadline else None
        return f"{moment(time).astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"

    def shown_due(self, lateness: Lateness) -> str:
        return f"{show_time(lateness.due)} ({lateness.deadline.zone})"

    def shown_deadline(self) -> str | None:
        return self.shown_due(lateness_of(self.deadline, [], None, None)) if self.deadline else None


def require_open(competition: Competition) -> None:
    if competition.stage != OPEN:
        raise Refused("The competition is closed, so its bots can no longer be changed.", HTTPStatus.FORBIDDEN)


def require_in_time(competition: Competition, team: Team, time: float) -> None:
    """For whatever changes the version that will be graded."""
    require_open(competition)
    calendar = Calendar(competition)
    if (lateness := calendar.lateness(team, time)) and calendar.is_too_late(lateness):
        raise Refused(
            f"The deadline was {calendar.shown_due(lateness)}, so your bot can no longer be changed. Ask your teacher "
            "for an extension.",
            HTTPStatus.FORBIDDEN,
        )


def moment(time: float) -> datetime:
    """In whole seconds, so that the last of a deadline's minute is still in time."""
    return datetime.fromtimestamp(int(time), UTC)


def _stated_extensions(competition: Competition) -> dict[int, list[Extension]]:
    """The league file's, by team."""
    if not (grading := competition.league.grading) or not grading.extensions:
        return {}
    everyone = tuple(accounts_in(competition.database))
    return _by_team(tuple(grading.extensions.items()), class_of(competition).students, everyone)


@lru_cache(maxsize=1)  # Every page and upload asks, and matching a whole class is slow.
def _by_team(
    extensions: tuple[tuple[str, Extension], ...], students: tuple[Student, ...], everyone: tuple[Account, ...]
) -> dict[int, list[Extension]]:
    index, rows, found = RosterIndex(students), rows_by_account(everyone, students), defaultdict(list)
    for who, extension in extensions:
        with suppress(InputError):  # The staff's page tells of it, and grading refuses it.
            named = index.rows_called(who, "")
            with_teammates = named.union(*(index.in_team(students[row].team) for row in named))
            for team in {account.team for account in everyone if rows.get(account.id) in with_teammates}:
                found[team or 0].append(extension)
    return found


def _local_time(text: str) -> datetime:
    time = read_time(text.replace("T", " ", 1) if text[:4].isdigit() else text, end_of_day=True)
    if time is None or time.tzinfo:
        raise Refused(f"{quote(text, 60)} is no date and time. Write one such as 2026-11-03 23:59, without its zone.")
    return time
