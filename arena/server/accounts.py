"""Store the accounts and teams of a live competition.

Every student is in a team, even one who works alone. All that a student uploads belongs to the team.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from itertools import chain, count

from arena.common.text import did_you_mean, format_list, letters_and_digits, one_line
from arena.league.roster.student import Student
from arena.report.aliases import unused_alias
from arena.server.database import Database
from arena.server.errors import RequestRefusedError
from arena.submissions.names import MAX_BOT_NAME_LENGTH, normalize_name


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    """The name is spelled as on the roster, so it may be empty."""
    student_id: str
    team: int | None
    """This is the id of the student's team. A staff account has None."""
    signed_in: float | None
    """This is the time of the last sign-in. It is None for an account that is new or was reset."""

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
    """The team's bot has this name too. No other team has the same name."""
    alias: str
    """The public pages use this invented name when they must hide the real one."""
    on_roster: str
    """This is the team's name as the roster spells it. It is empty for a student who works alone."""
    extended_to: datetime | None
    extension_reason: str


def list_accounts(database: Database) -> list[Account]:
    return [Account(*row) for row in database.rows("SELECT * FROM accounts ORDER BY id")]


def list_members(database: Database, team: int) -> list[Account]:
    return [Account(*row) for row in database.rows("SELECT * FROM accounts WHERE team = ? ORDER BY id", team)]


def get_account(database: Database, account_id: int) -> Account:
    for row in database.rows("SELECT * FROM accounts WHERE id = ?", account_id):
        return Account(*row)
    raise RequestRefusedError("There is no such account.", HTTPStatus.NOT_FOUND)


def find_account(database: Database, name_or_id: str) -> Account:
    """Return the one account with this student id or name, and refuse if there is none or more than one."""
    accounts = list_accounts(database)
    matches = [account for account in accounts if name_or_id and account.student_id.casefold() == name_or_id.casefold()]
    if not matches:
        name = normalize_name(name_or_id)
        matches = [account for account in accounts if name in (account.name, account.label, account.full_label)]
    if not matches and (squashed := letters_and_digits(name_or_id)):
        matches = [
            account for account in accounts if squashed in map(letters_and_digits, (account.name, account.label))
        ]
    if len(matches) > 1:
        candidates = format_list([account.full_label for account in matches])
        raise RequestRefusedError(f"'{one_line(name_or_id)}' could be any of {candidates}. Give an id.")
    if not matches:
        labels = [account.label for account in accounts]
        hint = did_you_mean(name_or_id, labels) or " `arena accounts DIR list` shows the accounts."
        raise RequestRefusedError(f"Nobody is called '{one_line(name_or_id)}'.{hint}")
    return matches[0]


def teams_by_id(database: Database) -> dict[int, Team]:
    return {team.id: team for team in _teams_from_rows(database.rows("SELECT * FROM teams ORDER BY id"))}


def get_team(database: Database, team_id: int) -> Team:
    for team in _teams_from_rows(database.rows("SELECT * FROM teams WHERE id = ?", team_id)):
        return team
    raise RequestRefusedError("There is no such team.", HTTPStatus.NOT_FOUND)


def add_staff(database: Database, name: str) -> Account:
    name = validate_name(name)
    with database.transaction():
        require_no_account_named(database, name)
        return get_account(database, database.execute("INSERT INTO accounts VALUES (NULL, ?, '', NULL, NULL)", name))


def add_student(database: Database, student: Student) -> Account:
    with database.transaction():
        values = student.name, student.id, find_or_create_team(database, student)
        return get_account(database, database.execute("INSERT INTO accounts VALUES (NULL, ?, ?, ?, NULL)", *values))


def update_name_and_id(database: Database, account: Account, student: Student) -> None:
    database.execute("UPDATE accounts SET name = ?, student_id = ? WHERE id = ?", student.name, student.id, account.id)


def remove_account(database: Database, account: Account) -> None:
    """Delete an account and its tokens.

    Refuse if the account has uploaded, so that every upload keeps its sender. Also refuse if it is the last member of a
    team that has uploads.
    """
    with database.transaction():
        has_a_bot = database.value("SELECT 1 FROM uploads WHERE team = ?", account.team)
        is_last_member = account.team is not None and list_members(database, account.team) == [account]
        if database.value("SELECT 1 FROM uploads WHERE account = ?", account.id) or (has_a_bot and is_last_member):
            raise RequestRefusedError(
                f"{account.label} has uploads, so the account stays. Reset it to shut its holder out."
            )
        database.execute("DELETE FROM tokens WHERE account = ?", account.id)
        database.execute("DELETE FROM accounts WHERE id = ?", account.id)
        drop_unused_teams(database)


def find_or_create_team(database: Database, student: Student) -> int:
    """Return the id of the student's team on the roster, and create the team if it does not exist."""
    if existing := find_roster_team(database, student):
        return existing.id
    others = teams_by_id(database).values()
    alias = unused_alias(
        [name for team in others for name in (team.alias, team.name)], lambda _: secrets.token_bytes(8)
    )
    name = unused_team_name(student, others)
    return database.execute("INSERT INTO teams (name, alias, on_roster) VALUES (?, ?, ?)", name, alias, student.team)


def find_roster_team(database: Database, student: Student) -> Team | None:
    """Return the stored team that the roster puts this student in, or None if there is no such team."""
    if not (wanted := letters_and_digits(student.team)):
        return None
    return next((team for team in teams_by_id(database).values() if letters_and_digits(team.on_roster) == wanted), None)


def unused_team_name(student: Student, others: Iterable[Team]) -> str:
    """Return a name for the student's team that none of the other teams has.

    Students with the same name get a number, because their ids must not be published.
    """
    wanted = normalize_name(student.team or student.label)
    taken = {letters_and_digits(team.name) or team.name for team in others}
    names = chain([wanted], (f"{wanted[: MAX_BOT_NAME_LENGTH - 8]} ({number})" for number in count(2)))
    return next(name for name in names if (letters_and_digits(name) or name) not in taken)


def drop_unused_teams(database: Database) -> None:
    database.execute(
        "DELETE FROM teams WHERE id NOT IN (SELECT team FROM accounts WHERE team UNION SELECT team FROM uploads)"
    )


def validate_name(name: str) -> str:
    """Return the name in its tidy form, and refuse one that is too long or has no letter or digit."""
    if not letters_and_digits(name[: 2 * MAX_BOT_NAME_LENGTH]) or len(name) > MAX_BOT_NAME_LENGTH:
        raise RequestRefusedError(f"A name needs a letter or a digit, and at most {MAX_BOT_NAME_LENGTH} characters.")
    return normalize_name(name)


def require_no_account_named(database: Database, name: str) -> None:
    for account in list_accounts(database):
        if letters_and_digits(name) in map(letters_and_digits, (account.name, account.label, account.student_id)):
            raise account_exists_error(account)


def account_exists_error(account: Account) -> RequestRefusedError:
    return RequestRefusedError(
        f"{account.full_label} already has an account. Give it a new link instead: `arena accounts DIR link NAME`.",
        HTTPStatus.CONFLICT,
    )


def _teams_from_rows(rows: list[tuple[int, str, str, str, str | None, str]]) -> list[Team]:
    teams = []
    for team_id, name, alias, on_roster, extended_to, extension_reason in rows:
        extension_end = datetime.fromisoformat(extended_to) if extended_to else None
        teams.append(Team(team_id, name, alias, on_roster, extension_end, extension_reason))
    return teams
