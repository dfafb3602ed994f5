"""Create the students' accounts, and keep their names and teams up to date with the roster, if there is one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from arena.common.text import format_list, letters_and_digits, one_line
from arena.league.roster.index import RosterIndex, RowSet, name_rotations
from arena.league.roster.student import Roster, Student
from arena.server import accounts, jobs
from arena.server.accounts import Account, Team
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.errors import RequestRefusedError
from arena.server.roster_matching import rows_by_account
from arena.server.uploads import list_uploads


@dataclass
class Enrolment:
    """An enrolment lists the accounts that were created, with notes for the teacher."""

    added: list[Account] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def enrol_student(competition: Competition, name_or_id: str) -> Enrolment:
    """Create the account of one student, who is given by name or by their id on the roster."""
    database = competition.database
    name_or_id = accounts.validate_name(name_or_id)
    roster = competition.roster
    students = roster.students if roster else ()
    _require_distinct_teams(students)
    index = RosterIndex(students)
    rows = _find_rows(index, name_or_id)
    if len(rows) > 1:
        raise RequestRefusedError(
            f"On the roster, '{one_line(name_or_id)}' could be any of {index.format_students(rows)}. Give an id."
        )
    with database.transaction():
        for account_id, row in rows_by_account(accounts.list_accounts(database), students).items():
            if row in rows:
                raise accounts.account_exists_error(accounts.get_account(database, account_id))
        if rows:
            return Enrolment([accounts.add_student(database, students[min(rows)])])
        accounts.require_no_account_named(database, name_or_id)
        notes = [f"{name_or_id} is not on the roster, and gets no grade until they are."] if roster else []
        return Enrolment([accounts.add_student(database, Student(name_or_id))], notes)


def link_to_roster_row(competition: Competition, account: Account, name_or_id: str) -> Student:
    """Link an account to the row of the roster that the teacher names, and return that row's student.

    This is needed after a student's name or id has changed.
    """
    students = _required_roster(competition).students
    index = RosterIndex(students)
    database = competition.database
    rows = _find_rows(index, name_or_id)
    if len(rows) != 1 or account.is_staff:
        raise RequestRefusedError(
            "Name a student's account, and then one row of the roster by its id. "
            f"'{one_line(name_or_id)}' fits {len(rows)}."
        )
    student = students[min(rows)]
    with database.transaction():
        for other_id, row in rows_by_account(accounts.list_accounts(database), students).items():
            if row in rows and other_id != account.id:
                raise RequestRefusedError(
                    f"{student.full_label} already has another account. Remove that, or tie it to its own row."
                )
        accounts.update_name_and_id(database, account, student)
        assert account.team is not None
        team = accounts.get_team(database, account.team)
        if not team.on_roster:
            _rename_team(database, team, Student(student.name, student.id))
    return student


def _find_rows(index: RosterIndex, name_or_id: str) -> RowSet:
    return index.find_by_exact_id(name_or_id) or index.find_by_id(name_or_id) or index.find_by_name(name_or_id)


def _required_roster(competition: Competition) -> Roster:
    if competition.league_file and competition.config_error:
        raise RequestRefusedError(competition.config_error)
    if competition.roster is None:
        raise RequestRefusedError(
            "The league has no roster with students in it. Save your class list as the file that its `roster` names, "
            "or add accounts one by one."
        )
    return competition.roster


def enrol_roster(competition: Competition) -> Enrolment:
    """Make the accounts that are missing, and bring the others' names and teams up to date."""
    database = competition.database
    roster = _required_roster(competition)
    students = roster.students
    enrolment = Enrolment(notes=list(roster.notes))
    _require_distinct_teams(students)
    with database.transaction():
        all_accounts = accounts.list_accounts(database)
        rows = rows_by_account(all_accounts, students)
        matched = {account: students[rows[account.id]] for account in all_accounts if account.id in rows}
        enrolment.notes += _update_from_roster(database, matched)
        unmatched = [account for account in all_accounts if not account.is_staff and account.id not in rows]
        names_without_id = Counter(letters_and_digits(student.name) for student in students if not student.id)
        matched_rows = set(rows.values())
        ambiguous = []
        for row, student in enumerate(students):
            if row in matched_rows:
                continue
            has_ambiguous_name = not student.id and (
                names_without_id[letters_and_digits(student.name)] > 1 or not letters_and_digits(student.name)
            )
            if has_ambiguous_name or any(_may_be_same_person(account, student) for account in unmatched):
                ambiguous.append(student.full_label)
            else:
                enrolment.added.append(accounts.add_student(database, student))
    if ambiguous:
        enrolment.notes.append(
            f"No account was made for {format_list(ambiguous, 20)}: another row or account has that name or id. "
            "Give each "
            "row its own id. If it is the same student, use `arena accounts DIR tie NAME ID`; if not, add them by id."
        )
    if unmatched:
        enrolment.notes.append(
            f"Accounts that are not on the roster: {format_list([account.full_label for account in unmatched], 20)}."
        )
    return enrolment


def _require_distinct_teams(students: Sequence[Student]) -> None:
    """Refuse a roster on which two teams' names differ only in their symbols.

    Teams are told apart by their letters and digits, so the teams C++ and C# would see each other's source.
    """
    first_spellings: dict[str, tuple[str, str]] = {}
    for team in dict.fromkeys(student.team for student in students):
        symbols = re.sub(r"[\w\s.,'\u2019-]", "", unicodedata.normalize("NFKC", team))
        other, other_symbols = first_spellings.setdefault(letters_and_digits(team), (team, symbols))
        if other_symbols != symbols:
            raise RequestRefusedError(
                f"On the roster, the teams '{other}' and '{team}' differ only in their symbols. Spell them the same if "
                "they are one team, or else give one of them a letter or a digit more."
            )


def _may_be_same_person(account: Account, student: Student) -> bool:
    has_the_name = letters_and_digits(account.name) in name_rotations(student.name) - {""}
    has_the_id = bool(student.id) and account.student_id == student.id
    return has_the_name or has_the_id


def _update_from_roster(database: Database, students: dict[Account, Student]) -> list[str]:
    """Update names and teams, and return notes for the teacher. Uploads move only when their whole team moves."""
    notes = []
    students_by_account_id = {account.id: student for account, student in students.items()}
    for account, student in students.items():
        accounts.update_name_and_id(database, account, student)
        if account.name and letters_and_digits(account.name) not in name_rotations(student.name):
            notes.append(f"The account of {account.full_label} is now called {student.label}.")
    members = {team: accounts.list_members(database, team.id) for team in accounts.teams_by_id(database).values()}
    leaving = []
    # Teams with uploads go first. When several join a new team, the one with uploads is renamed and the others join it.
    for team in sorted(members, key=lambda team: not list_uploads(database, team.id)):
        matched = {
            member: students_by_account_id[member.id] for member in members[team] if member.id in students_by_account_id
        }
        destinations = {letters_and_digits(student.team) or member.id for member, student in matched.items()}
        if len(matched) == len(members[team]) and len(destinations) == 1:
            notes += _move_whole_team(database, team, next(iter(matched.values())))
        else:
            for member, student in matched.items():
                if letters_and_digits(student.team) != letters_and_digits(team.on_roster):
                    leaving.append((team, member, student))
    for team, member, student in leaving:
        database.execute(
            "UPDATE accounts SET team = ? WHERE id = ?", accounts.find_or_create_team(database, student), member.id
        )
        destination = f"in {student.team}" if student.team else "on their own"
        uploads_note = f" The uploads of {team.name} stay with that team." if list_uploads(database, team.id) else ""
        extension_note = f" They no longer have the extension of {team.name}." if team.extended_to else ""
        notes.append(f"{student.label} is now {destination}.{uploads_note}{extension_note}")
    accounts.drop_unused_teams(database)
    return notes


def _rename_team(database: Database, team: Team, student: Student) -> None:
    others = [other for other in accounts.teams_by_id(database).values() if other.id != team.id]
    name = accounts.unused_team_name(student, others)
    database.execute("UPDATE teams SET name = ?, on_roster = ? WHERE id = ?", name, student.team, team.id)


def _move_whole_team(database: Database, team: Team, student: Student) -> list[str]:
    """Move a whole team to the student's team on the roster, and return notes for the teacher.

    If that team exists, the two are merged. Otherwise this team is renamed where needed.
    """
    if (target := accounts.find_roster_team(database, student)) is None:
        if (
            student.team
            or team.on_roster
            or not letters_and_digits(team.name).startswith(letters_and_digits(student.label))
        ):
            _rename_team(database, team, student)
        return []
    if target.id == team.id:
        return []
    had_uploads = bool(list_uploads(database, team.id))
    for table in ("accounts", "uploads", "jobs"):
        database.execute(f"UPDATE {table} SET team = ? WHERE team = ?", target.id, team.id)
    if team.extended_to and team.extended_to > (target.extended_to or datetime.min):
        values = team.extended_to.isoformat(), team.extension_reason, target.id
        database.execute("UPDATE teams SET extended_to = ?, extension_reason = ? WHERE id = ?", *values)
    if not had_uploads:
        return [f"{team.name} is now in {target.name}."]
    jobs.add_job(database, jobs.MERGE, target.id, list_uploads(database, target.id)[-1].version)
    return [f"{team.name} is now in {target.name}, with all uploads. The newest bot plays, until they choose another."]
