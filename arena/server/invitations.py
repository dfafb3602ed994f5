"""Sign-in links, as rows for a mail merge."""

from collections.abc import Sequence

from arena.server.accounts import Account, accounts_in, teams_in
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.membership import rows_by_account
from arena.server.tokens import new_link


def yet_to_sign_in(database: Database) -> list[Account]:
    return [account for account in accounts_in(database) if not (account.is_staff or account.signed_in)]


def invite(competition: Competition, people: Sequence[Account]) -> list[dict[str, str]]:
    """Each gets a new link. Those that they have stay good."""
    roster = competition.roster
    students = roster.students if roster else ()
    on_roster, teams, rows = rows_by_account(people, students), teams_in(competition.database), []
    with competition.database.transaction():
        for account in people:
            known = [account.student_id, *(students[on_roster[account.id]].aliases if account.id in on_roster else ())]
            row = {
                "name": account.label,
                "id": account.student_id,
                "email": next((text for text in known if "@" in text), ""),
                "team": teams[account.team].on_roster if account.team else "",
                "link": new_link(competition, account),
            }
            rows.append(row)
    return rows
