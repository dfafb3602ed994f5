"""Store the accounts and teams of a live competition.

Every student is in a team, even one who works alone. A team is its members, and its name is only a name.
"""

from dataclasses import dataclass
from http import HTTPStatus
from operator import attrgetter

from arena.common.text import did_you_mean, format_list, letters_and_digits, one_line
from arena.league.roster.student import Student
from arena.server.database import Database
from arena.server.errors import RequestRefusedError
from arena.submissions.bot_names import MAX_BOT_NAME_LENGTH, normalize_name

GUEST, LISTED, DROPPED = "guest", "listed", "dropped"
"""A guest has never been on the roster. A dropped student was on it, and can no longer use their account."""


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
    roster_status: str = GUEST
    lost_a_bot: bool = False
    """This is true if a change of teams has left the student without a bot. Grading then asks before it gives 0."""

    @property
    def is_dropped(self) -> bool:
        return self.roster_status == DROPPED

    @property
    def is_staff(self) -> bool:
        return self.team is None

    @property
    def label(self) -> str:
        return Student(self.name, self.student_id).label

    @property
    def full_label(self) -> str:
        return Student(self.name, self.student_id).full_label

    def require_not_dropped(self) -> None:
        if self.is_dropped:
            raise RequestRefusedError(
                "You are no longer on this class's roster, so your account is closed. If that is a mistake, tell your "
                "teacher. Your uploads are kept.",
                HTTPStatus.FORBIDDEN,
            )


@dataclass(frozen=True)
class Team:
    """A team that has no members any more is still stored, because earlier uploads and games refer to it."""

    id: int
    name: str
    """The team's bot has this name too. No other team with members has the same name."""
    alias: str
    """The public pages use this invented name when they must hide the real one."""
    on_roster: str
    """This is the team's name as the roster spells it. It is empty for a student who works alone."""


def list_accounts(database: Database) -> list[Account]:
    columns = "id, name, student_id, team, signed_in, roster_status, lost_a_bot"
    return sorted(database.records(Account, columns, "accounts"), key=attrgetter("id"))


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
    teams = database.records(Team, "id, name, alias, on_roster", "teams")
    return {team.id: team for team in sorted(teams, key=attrgetter("id"))}


def add_staff(database: Database, name: str) -> Account:
    name = validate_name(name)
    with database.transaction():
        require_no_account_named(database, name)
        return get_account(database, database.execute("INSERT INTO accounts (name, student_id) VALUES (?, '')", name))


def next_account_id(database: Database) -> int:
    """Return an id that no account has ever had, so that nobody inherits the grade page of a removed account."""
    return int(database.value("SELECT seq FROM sqlite_sequence WHERE name = 'accounts'") or 0) + 1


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
