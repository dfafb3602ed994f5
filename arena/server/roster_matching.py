"""Match accounts to the rows of the roster.

An account is matched by its id and its name, or by its whole name if it has no id.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from arena.common.text import letters_and_digits, normalised_words
from arena.league.roster.index import RosterIndex, name_rotations
from arena.league.roster.student import MAX_TEAM_SIZE, Roster, Student
from arena.server import accounts
from arena.server.accounts import GUEST, LISTED, Account
from arena.server.competition import Competition


def class_roster(competition: Competition) -> Roster:
    """Return the league's roster. If there is none, make one from the students' accounts."""
    if roster := competition.config.roster:
        return roster
    teams = accounts.teams_by_id(competition.database)
    students = [
        Student(account.name, account.student_id, teams[account.team].on_roster)
        for account in accounts.list_accounts(competition.database)
        if account.team and not account.is_dropped
    ]
    return Roster(tuple(students))


def rows_by_account(all_accounts: Sequence[Account], students: Sequence[Student]) -> dict[int, int]:
    """Return each student's index in `students`, by account id.

    An account is left out if it matches several rows, or if another account matches the same row.
    """
    return dict(_match_accounts(tuple(all_accounts), tuple(students)))


@lru_cache(maxsize=4)  # The staff's pages need this at each poll, and matching a whole class is slow.
def _match_accounts(all_accounts: tuple[Account, ...], students: tuple[Student, ...]) -> dict[int, int]:
    index = RosterIndex(students)
    candidates = {account.id: _matching_rows(account, index) for account in all_accounts if not account.is_staff}
    matches = {account_id: rows[0] for account_id, rows in candidates.items() if len(rows) == 1}
    accounts_per_row = Counter(matches.values())
    return {account_id: row for account_id, row in matches.items() if accounts_per_row[row] == 1}


def team_labels(students: Sequence[Student]) -> list[str]:
    """Return the name of each student's team on the server, or "" if they work alone.

    A large group that nothing shows to be a team is a lab group, whose members must not share their source.
    """
    sizes = Counter(letters_and_digits(student.team) for student in students)
    return [
        student.team if student.team_is_stated or sizes[letters_and_digits(student.team)] <= MAX_TEAM_SIZE else ""
        for student in students
    ]


def accounts_that_left(
    student_accounts: Sequence[Account], students: Sequence[Student], rows: Mapping[int, int]
) -> set[int]:
    """Return the ids of the accounts that were on the roster, and that none of its rows can stand for now."""
    matched_rows = set(rows.values())
    free_students = [student for row, student in enumerate(students) if row not in matched_rows]
    return {
        account.id
        for account in student_accounts
        if account.id not in rows
        and account.roster_status != GUEST
        and not any(may_be_same_person(account, student) for student in free_students)
    }


def may_be_same_person(account: Account, student: Student) -> bool:
    has_the_name = letters_and_digits(account.name) in name_rotations(student.name) - {""}
    has_the_id = bool(student.id) and account.student_id == student.id
    # Without an id, a name that was corrected on the roster looks like one student who left and another who came.
    lacks_an_id = account.roster_status == LISTED and not (account.student_id and student.id)
    shares_a_word = not set(normalised_words(account.name)).isdisjoint(normalised_words(student.name))
    return has_the_name or has_the_id or (lacks_an_id and shares_a_word)


def _matching_rows(account: Account, index: RosterIndex) -> list[int]:
    students = index.students
    rows_with_name = index.find_by_name(account.name)
    if not account.student_id:
        return list(rows_with_name)
    rows_with_id = [row for row in index.find_by_exact_id(account.student_id) if students[row].id == account.student_id]
    if not rows_with_id:
        rows_with_id = list(index.find_by_id(account.student_id))
    if not account.name:
        return rows_with_id
    if rows_with_name:
        return [row for row in rows_with_id if row in rows_with_name]
    return [row for row in rows_with_id if _is_corrected_name(account.name, students[row].name)]


def _is_corrected_name(old_name: str, new_name: str) -> bool:
    """Return whether the new name only adds words to the old one, or only removes some.

    Any other name may belong to another student, who now has the id.
    """
    old_words, new_words = set(normalised_words(old_name)), set(normalised_words(new_name))
    return old_words <= new_words or new_words <= old_words
