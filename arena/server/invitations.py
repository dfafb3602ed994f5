"""Create sign-in links, as rows for a mail merge."""

from collections.abc import Sequence

from arena.server.accounts import Account, list_accounts, teams_by_id
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.roster_matching import rows_by_account
from arena.server.tokens import new_link


def students_never_signed_in(database: Database) -> list[Account]:
    return [
        account
        for account in list_accounts(database)
        if not (account.is_staff or account.signed_in or account.is_dropped)
    ]


def invite(competition: Competition, people: Sequence[Account]) -> list[dict[str, str]]:
    """Create a new sign-in link for each account, and return a row for each. Earlier links stay valid."""
    roster = competition.roster
    students = roster.students if roster else ()
    roster_rows = rows_by_account(people, students)
    teams = teams_by_id(competition.database)
    rows = []
    with competition.database.transaction():
        for account in people:
            identifiers = [account.student_id]
            if account.id in roster_rows:
                identifiers += students[roster_rows[account.id]].aliases
            row = {
                "name": account.label,
                "id": account.student_id,
                "email": next((text for text in identifiers if "@" in text), ""),
                "team": teams[account.team].on_roster if account.team else "",
                "link": new_link(competition, account),
            }
            rows.append(row)
    return rows
