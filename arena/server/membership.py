"""Which row of the roster an account is: by its id and name, or by its whole name where it has no id."""

from collections import Counter
from collections.abc import Sequence

from arena.common.text import words
from arena.league.roster.index import RosterIndex
from arena.league.roster.student import Roster, Student
from arena.server import accounts
from arena.server.accounts import Account
from arena.server.competition import Competition


def class_of(competition: Competition) -> Roster:
    """The roster or, without one, the students' accounts."""
    if roster := competition.terms.roster:
        return roster
    teams, everyone = accounts.teams_in(competition.database), accounts.accounts_in(competition.database)
    return Roster(
        tuple(Student(each.name, each.student_id, teams[each.team].on_roster) for each in everyone if each.team)
    )


def rows_by_account(everyone: Sequence[Account], students: Sequence[Student]) -> dict[int, int]:
    """By the account's id. One that could be several rows, or whose row could be several accounts', is left out."""
    index = RosterIndex(students)
    fitting = {account.id: _rows_that_fit(account, index) for account in everyone if not account.is_staff}
    found = {account: rows[0] for account, rows in fitting.items() if len(rows) == 1}
    claims = Counter(found.values())
    return {account: row for account, row in found.items() if claims[row] == 1}


def _rows_that_fit(account: Account, index: RosterIndex) -> list[int]:
    students, named = index.students, index.named(account.name)
    if not account.student_id:
        return [*named]
    rows = [row for row in index.with_exactly(account.student_id) if students[row].id == account.student_id]
    rows = rows or [*index.with_id(account.student_id)]
    if named or not account.name:
        return [row for row in rows if row in named or not account.name]
    return [row for row in rows if _is_the_same_name_corrected(account.name, students[row].name)]


def _is_the_same_name_corrected(before: str, now: str) -> bool:
    """With a part more or less. Any other name may be that of someone else, who now has the id."""
    old, new = {*words(before)}, {*words(now)}
    return old <= new or new <= old
