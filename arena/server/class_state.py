"""Hold who is in which team and which uploads each team has, as one value.

A change of teams is worked out on this value first, so that it can be shown before it is saved.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property

from arena.server.accounts import Account, Team, list_accounts, teams_by_id
from arena.server.database import Database
from arena.server.uploads import Upload, select_uploads

Priorities = Mapping[str, int]
"""This maps each version that a team holds to its priority. Sending or choosing a version gives it the highest."""

_TEAMS_SHARING_AN_UPLOAD = "SELECT team FROM holdings WHERE version IN (SELECT version FROM holdings WHERE team = ?)"


@dataclass(frozen=True)
class Holding:
    team: int
    version: str
    priority: int


@dataclass(frozen=True)
class ClassState:
    students: Mapping[int, Account]
    """The keys are account ids. Dropped students are included."""
    teams: Mapping[int, Team]
    uploads: Mapping[str, Upload]
    """The keys are versions, oldest first."""
    holdings: Mapping[int, Priorities]
    """The keys are team ids. After a split, two teams can hold the same upload."""

    @cached_property
    def members(self) -> dict[int, list[Account]]:
        """Return the members of each team that has any."""
        members = defaultdict(list)
        for student in self.students.values():
            if student.team and not student.is_dropped:
                members[student.team].append(student)
        return dict(members)

    def team_on_roster(self, student: Account | None) -> str:
        """Return the name of a student's team as the roster spells it, or "" if they are in none."""
        return self.teams[student.team].on_roster if student and student.team and not student.is_dropped else ""

    def readable_by(self, student: Account) -> set[str]:
        """Return the versions that a student may read: those of their team, and those that they sent."""
        if student.is_dropped:
            return set()
        return {*self.holdings.get(student.team or 0, ()), *self._versions_by_sender.get(student.id, ())}

    @cached_property
    def _versions_by_sender(self) -> dict[int, list[str]]:
        versions = defaultdict(list)
        for upload in self.uploads.values():
            versions[upload.sender].append(upload.version)
        return versions


def list_holdings(database: Database, condition: str = "1", *values: object) -> list[Holding]:
    return database.records(Holding, "team, version, priority", f"holdings WHERE {condition}", *values)


def load_class(database: Database, team: int | None = None) -> ClassState:
    """Read the class. With `team`, read only the uploads that matter for that team, which is much quicker."""
    condition, values = ("1", ()) if team is None else (f"team IN ({_TEAMS_SHARING_AN_UPLOAD})", (team,))
    holdings: dict[int, dict[str, int]] = defaultdict(dict)
    with database.reading():
        for holding in list_holdings(database, condition, *values):
            holdings[holding.team][holding.version] = holding.priority
        uploads = select_uploads(database, f"version IN (SELECT version FROM holdings WHERE {condition})", *values)
        students = {account.id: account for account in list_accounts(database) if not account.is_staff}
        teams = teams_by_id(database)
    return ClassState(students, teams, {upload.version: upload for upload in uploads}, dict(holdings))


def list_readable_uploads(database: Database, account: Account) -> list[Upload]:
    """Return the uploads that an account may read, oldest first. The staff may read all of them."""
    if account.is_staff:
        return select_uploads(database)
    condition = "account = ? OR version IN (SELECT version FROM holdings WHERE team = ?)"
    return [] if account.is_dropped else select_uploads(database, condition, account.id, account.team)


def teams_holding(database: Database, version: str) -> list[int]:
    """Return the ids of the teams that hold an upload. There is always at least one."""
    return [team for (team,) in database.rows("SELECT team FROM holdings WHERE version = ? ORDER BY team", version)]


def prefer_version(database: Database, team: int, version: str) -> None:
    """Give a version the highest priority in a team, so that it plays if it passes its check."""
    priority = "(SELECT coalesce(max(priority), 0) + 1 FROM holdings)"
    database.execute(f"REPLACE INTO holdings VALUES (?, ?, {priority})", team, version)


def save_class(database: Database, before: ClassState, after: ClassState) -> None:
    """Write all that differs. Call this in the transaction in which `before` was loaded."""
    for student in after.students.values():
        if student != before.students.get(student.id):
            database.execute("REPLACE INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)", *astuple(student))
    for team in after.teams.values():
        if team != before.teams.get(team.id):
            database.execute("REPLACE INTO teams (id, name, alias, on_roster) VALUES (?, ?, ?, ?)", *astuple(team))
        priorities = after.holdings.get(team.id, {})
        if priorities != before.holdings.get(team.id, {}):
            database.execute("DELETE FROM holdings WHERE team = ?", team.id)
            for version, priority in priorities.items():
                database.execute("INSERT INTO holdings VALUES (?, ?, ?)", team.id, version, priority)
    for version, upload in after.uploads.items():
        if upload.authors != before.uploads[version].authors:
            authors = json.dumps(sorted(upload.authors))
            database.execute("UPDATE uploads SET authors = ? WHERE version = ?", authors, version)
