"""Who may sign in. Every student is in a team, if only of one, and all that they send is the team's."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from itertools import chain, count

from arena.common.text import listing, one_line, squash, suggestion
from arena.league.roster.student import Student
from arena.report.aliases import unused_alias
from arena.server.database import Database
from arena.server.refusals import Refused
from arena.submissions.names import LONGEST_NAME, tidy_name


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    """As the roster has it, so it may be empty."""
    student_id: str
    team: int | None
    signed_in: float | None

    @property
    def is_staff(self) -> bool:
        return self.team is None

    @property
    def label(self) -> str:
        return Student(self.name, self.student_id).label

    @property
    def full_label(self) -> str:
        return Student(self.name, self.student_id).full_label


@dataclass(frozen=True)
class Team:
    id: int
    name: str
    """Its bot's, unlike any other team's."""
    alias: str
    on_roster: str
    """Empty for a student who works alone."""
    extended_to: datetime | None
    extension_reason: str


def accounts_in(database: Database) -> list[Account]:
    return [Account(*row) for row in database.rows("SELECT * FROM accounts ORDER BY id")]


def members_of(database: Database, team: int) -> list[Account]:
    return [Account(*row) for row in database.rows("SELECT * FROM accounts WHERE team = ? ORDER BY id", team)]


def account_numbered(database: Database, number: int) -> Account:
    for row in database.rows("SELECT * FROM accounts WHERE id = ?", number):
        return Account(*row)
    raise Refused("There is no such account.", HTTPStatus.NOT_FOUND)


def account_called(database: Database, who: str) -> Account:
    accounts = accounts_in(database)
    found = [each for each in accounts if who and each.student_id.casefold() == who.casefold()]
    found = found or [each for each in accounts if tidy_name(who) in (each.name, each.label, each.full_label)]
    found = found or [each for each in accounts if squash(who) and squash(who) in map(squash, (each.name, each.label))]
    if len(found) > 1:
        raise Refused(f"'{one_line(who)}' could be any of {listing([each.full_label for each in found])}. Give an id.")
    if not found:
        hint = suggestion(who, [each.label for each in accounts]) or " `arena accounts DIR list` shows the accounts."
        raise Refused(f"Nobody is called '{one_line(who)}'.{hint}")
    return found[0]


def teams_in(database: Database) -> dict[int, Team]:
    return {team.id: team for team in _teams(database.rows("SELECT * FROM teams ORDER BY id"))}


def team_numbered(database: Database, number: int) -> Team:
    for team in _teams(database.rows("SELECT * FROM teams WHERE id = ?", number)):
        return team
    raise Refused("There is no such team.", HTTPStatus.NOT_FOUND)


def add_staff(database: Database, name: str) -> Account:
    name = checked_name(name)
    with database.transaction():
        require_new(database, name)
        return account_numbered(
            database, database.change("INSERT INTO accounts VALUES (NULL, ?, '', NULL, NULL)", name)
        )


def add_student(database: Database, student: Student) -> Account:
    with database.transaction():
        values = student.name, student.id, team_for(database, student)
        return account_numbered(database, database.change("INSERT INTO accounts VALUES (NULL, ?, ?, ?, NULL)", *values))


def take_name_and_id(database: Database, account: Account, student: Student) -> None:
    database.change("UPDATE accounts SET name = ?, student_id = ? WHERE id = ?", student.name, student.id, account.id)


def remove_account(database: Database, account: Account) -> None:
    """Only one that has sent nothing, so that every upload keeps its sender."""
    with database.transaction():
        has_a_bot = database.value("SELECT 1 FROM uploads WHERE team = ?", account.team)
        is_the_last = account.team is not None and members_of(database, account.team) == [account]
        if database.value("SELECT 1 FROM uploads WHERE account = ?", account.id) or (has_a_bot and is_the_last):
            raise Refused(f"{account.label} has uploads, so the account stays. Reset it to shut its holder out.")
        database.change("DELETE FROM tokens WHERE account = ?", account.id)
        database.change("DELETE FROM accounts WHERE id = ?", account.id)
        drop_unused_teams(database)


def team_for(database: Database, student: Student) -> int:
    """Their team on the roster, or else a new one."""
    if known := known_team(database, student):
        return known.id
    others = teams_in(database).values()
    alias = unused_alias(
        [name for team in others for name in (team.alias, team.name)], lambda _: secrets.token_bytes(8)
    )
    name = free_team_name(student, others)
    return database.change("INSERT INTO teams (name, alias, on_roster) VALUES (?, ?, ?)", name, alias, student.team)


def known_team(database: Database, student: Student) -> Team | None:
    if not (wanted := squash(student.team)):
        return None
    return next((team for team in teams_in(database).values() if squash(team.on_roster) == wanted), None)


def free_team_name(student: Student, others: Iterable[Team]) -> str:
    """Namesakes are numbered, since their ids must not be published."""
    wanted, taken = tidy_name(student.team or student.label), {squash(team.name) or team.name for team in others}
    names = chain([wanted], (f"{wanted[: LONGEST_NAME - 8]} ({number})" for number in count(2)))
    return next(name for name in names if (squash(name) or name) not in taken)


def drop_unused_teams(database: Database) -> None:
    database.change(
        "DELETE FROM teams WHERE id NOT IN (SELECT team FROM accounts WHERE team UNION SELECT team FROM uploads)"
    )


def checked_name(name: str) -> str:
    if not squash(name[: 2 * LONGEST_NAME]) or len(name) > LONGEST_NAME:
        raise Refused(f"A name needs a letter or a digit, and at most {LONGEST_NAME} characters.")
    return tidy_name(name)


def require_new(database: Database, name: str) -> None:
    for account in accounts_in(database):
        if squash(name) in map(squash, (account.name, account.label, account.student_id)):
            raise already_there(account)


def already_there(account: Account) -> Refused:
    return Refused(
        f"{account.full_label} already has an account. Give it a new link instead: `arena accounts DIR link NAME`.",
        HTTPStatus.CONFLICT,
    )


def _teams(rows: list[tuple[int, str, str, str, str | None, str]]) -> list[Team]:
    return [Team(*row[:4], datetime.fromisoformat(row[4]) if row[4] else None, row[5]) for row in rows]
