"""Create and remove the students' accounts, and keep their names and teams up to date with the roster."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from http import HTTPStatus

from arena.common.text import MAX_NAMES_SHOWN, format_list, letters_and_digits, one_line
from arena.league.roster.index import RosterIndex, RowSet
from arena.league.roster.student import MAX_TEAM_SIZE, Roster, Student
from arena.server import accounts
from arena.server.accounts import DROPPED, GUEST, LISTED, Account
from arena.server.class_changes import ClassChange, describe_change, save_change
from arena.server.class_state import ClassState, load_class, save_class
from arena.server.competition import Competition
from arena.server.errors import RequestRefusedError
from arena.server.regrouping import NO_TEAM, new_team, regroup, with_more_authors, with_team_names
from arena.server.roster_matching import accounts_that_left, may_be_same_person, rows_by_account, team_labels


def plan_roster(competition: Competition) -> ClassChange:
    """Return the change that would make the accounts and the teams agree with the roster. Nothing is saved."""
    roster = _required_roster(competition)
    listed = roster.students
    _require_distinct_teams(listed)
    before = load_class(competition.database)
    rows = rows_by_account([*before.students.values()], listed)
    students = dict(before.students)
    for account in accounts_that_left([*students.values()], listed, rows):
        students[account] = replace(students[account], roster_status=DROPPED)
    for account, row in rows.items():
        students[account] = _as_listed(students[account], listed[row])
    unmatched = [student for student in students.values() if student.id not in rows]
    new_rows, ambiguous = _rows_without_account(listed, rows, unmatched)
    for account, row in enumerate(new_rows, accounts.next_account_id(competition.database)):
        students[account] = Account(account, listed[row].name, listed[row].id, NO_TEAM, None, LISTED)
        rows[account] = row
    labels = team_labels(listed)
    after = regroup(before, students, {account: labels[row] for account, row in rows.items()})
    notes = list(roster.notes)
    if ambiguous:
        notes.append(
            f"No account is made for {format_list(ambiguous, MAX_NAMES_SHOWN)}: another row or account may be the "
            "same student. Give each row its own id. If it is the same student, use `arena accounts DIR tie NAME ID`; "
            "if not, add them by id."
        )
    if others := [student.full_label for student in unmatched if not student.is_dropped]:
        notes.append(f"These accounts are not on the roster: {format_list(others, MAX_NAMES_SHOWN)}.")
    if lab_groups := sorted(
        {student.team for student, label in zip(listed, labels, strict=True) if student.team != label}
    ):
        notes.append(
            f"These groups have more than {MAX_TEAM_SIZE} students, so each of their students works alone: "
            f"{format_list(lab_groups, MAX_NAMES_SHOWN)}. If they are teams, add `teams: on` to the league file."
        )
    return describe_change(competition, before, after, notes)


def enrol_student(competition: Competition, name_or_id: str) -> tuple[Account, list[str]]:
    """Create the account of one student, who is given by name or by their id on the roster.

    Return the account, with notes for the teacher.
    """
    database = competition.database
    name_or_id = accounts.validate_name(name_or_id)
    roster = competition.roster
    listed = roster.students if roster else ()
    _require_distinct_teams(listed)
    index = RosterIndex(listed)
    found_rows = _find_rows(index, name_or_id)
    if len(found_rows) > 1:
        raise RequestRefusedError(
            f"On the roster, '{one_line(name_or_id)}' could be any of {index.format_students(found_rows)}. Give an id."
        )
    with database.transaction():
        before = load_class(database)
        rows = rows_by_account([*before.students.values()], listed)
        for account, row in rows.items():
            if row in found_rows:
                raise accounts.account_exists_error(before.students[account])
        newcomer = Account(accounts.next_account_id(database), name_or_id, "", NO_TEAM, None)
        label, team, notes = "", None, []
        if found_rows:
            row = min(found_rows)
            newcomer = _as_listed(newcomer, listed[row])
            label = team_labels(listed)[row]
            team = _team_of_teammates(before, listed, rows, label)
        else:
            accounts.require_no_account_named(database, name_or_id)
            notes = [f"{name_or_id} is not on the roster, and gets no grade until they are."] if roster else []
        after = _with_newcomer(before, newcomer, label, team)
        if competition.league_file is None:  # No server has run yet, so there are no uploads and no dates to compare.
            save_class(database, before, after)
        else:
            change = describe_change(competition, before, after)
            save_change(competition, change)
            notes += change.lines_about_existing if change.needs_confirmation else []
    return after.students[newcomer.id], notes


def link_to_roster_row(competition: Competition, account: Account, name_or_id: str) -> Student:
    """Link an account to the row of the roster that the teacher names, and return that row's student.

    This is needed after a student's name or id has changed. It moves nobody to another team.
    """
    listed = _required_roster(competition).students
    found_rows = _find_rows(RosterIndex(listed), name_or_id)
    if len(found_rows) != 1 or account.is_staff:
        raise RequestRefusedError(
            "Name a student's account, and then one row of the roster by its id. "
            f"'{one_line(name_or_id)}' fits {len(found_rows)}."
        )
    student = listed[min(found_rows)]
    with competition.database.transaction():
        before = load_class(competition.database)
        for other_id, row in rows_by_account([*before.students.values()], listed).items():
            if row in found_rows and other_id != account.id:
                raise RequestRefusedError(
                    f"{student.full_label} already has another account. Remove that, or tie it to its own row."
                )
        account = before.students[account.id]
        # A closed account is opened only when the roster is applied, because that shows what it could then read.
        status = LISTED if account.roster_status == GUEST else account.roster_status
        linked = replace(_as_listed(account, student), roster_status=status)
        after = with_team_names(replace(before, students={**before.students, account.id: linked}))
        save_change(competition, describe_change(competition, before, after))
    return student


def remove_account(competition: Competition, account: Account) -> None:
    """Delete an account and its tokens.

    Refuse if the account has uploaded, so that every upload keeps its sender. Also refuse if it is the last member of a
    team that has uploads.
    """
    database = competition.database
    with database.transaction():
        state = load_class(database)
        team = account.team or NO_TEAM
        is_last_member = [member.id for member in state.members.get(team, [])] == [account.id]
        has_sent = any(upload.sender == account.id for upload in state.uploads.values())
        if has_sent or (is_last_member and team in state.holdings):
            raise RequestRefusedError(
                f"{account.label} has uploads, so the account stays. To close it, take them off the roster and update "
                "the accounts. Or reset it, which signs it out everywhere."
            )
        for table, column in (("tokens", "account"), ("extensions", "account"), ("accounts", "id")):
            database.execute(f"DELETE FROM {table} WHERE {column} = ?", account.id)
        if not account.is_staff:
            competition.mark_final_outdated("The accounts were changed")
    competition.practice_file(account.id).unlink(missing_ok=True)


def _as_listed(account: Account, student: Student) -> Account:
    return replace(account, name=student.name, student_id=student.id, roster_status=LISTED)


def _rows_without_account(
    listed: Sequence[Student], rows: Mapping[int, int], unmatched: Sequence[Account]
) -> tuple[list[int], list[str]]:
    """Return the rows that get a new account, and the names in the rows that are too ambiguous to get one."""
    names_without_id = Counter(letters_and_digits(student.name) for student in listed if not student.id)
    new_rows, ambiguous = [], []
    for row in sorted(set(range(len(listed))) - set(rows.values())):
        student = listed[row]
        name = letters_and_digits(student.name)
        has_ambiguous_name = not student.id and (names_without_id[name] > 1 or not name)
        if has_ambiguous_name or any(may_be_same_person(account, student) for account in unmatched):
            ambiguous.append(student.full_label)
        else:
            new_rows.append(row)
    return new_rows, ambiguous


def _team_of_teammates(state: ClassState, listed: Sequence[Student], rows: Mapping[int, int], label: str) -> int | None:
    """Return the team of the students who have this label on the roster, or None if none of them has an account.

    The label alone is not enough, because the roster may have given it to other students since it was last applied.
    """
    if not letters_and_digits(label):
        return None
    teammates = {
        account
        for account, row in rows.items()
        if letters_and_digits(listed[row].team) == letters_and_digits(label) and not state.students[account].is_dropped
    }
    teams = {state.students[account].team or NO_TEAM for account in teammates}
    members_on_roster = {member.id for team in teams for member in state.members[team]} & rows.keys()
    if len(teams) > 1 or members_on_roster != teammates:
        raise RequestRefusedError(
            f"The roster has changed who is in {label}. Update the accounts from it. That makes this account too.",
            HTTPStatus.CONFLICT,
        )
    return next(iter(teams), None)


def _with_newcomer(state: ClassState, newcomer: Account, label: str, team_id: int | None) -> ClassState:
    team = new_team(state.teams) if team_id is None else state.teams[team_id]
    team_uploads = [state.uploads[version] for version in state.holdings.get(team.id, ())]
    uploads = {**state.uploads, **with_more_authors(team_uploads, [newcomer.id])}
    students = {**state.students, newcomer.id: replace(newcomer, team=team.id)}
    teams = {**state.teams, team.id: replace(team, on_roster=team.on_roster or label)}
    return with_team_names(ClassState(students, teams, uploads, state.holdings))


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
