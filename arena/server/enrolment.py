"""Makes the students' accounts, and keeps their names and teams up to date with the roster, if there is one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from arena.common.text import listing, one_line, squash
from arena.league.roster.index import RosterIndex, Rows, spellings
from arena.league.roster.student import Roster, Student
from arena.server import accounts, jobs
from arena.server.accounts import Account, Team
from arena.server.competition import Competition
from arena.server.database import Database
from arena.server.membership import rows_by_account
from arena.server.refusals import Refused
from arena.server.uploads import uploads_in


@dataclass
class Enrolment:
    added: list[Account] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def enrol_one(competition: Competition, who: str) -> Enrolment:
    """`who` is a name, or an id on the roster."""
    database, who = competition.database, accounts.checked_name(who)
    roster = competition.roster
    students = roster.students if roster else ()
    _require_distinct_teams(students)
    index = RosterIndex(students)
    rows = _rows_meant(index, who)
    if len(rows) > 1:
        raise Refused(f"On the roster, '{one_line(who)}' could be any of {index.labels(rows)}. Give an id.")
    with database.transaction():
        for account, row in rows_by_account(accounts.accounts_in(database), students).items():
            if row in rows:
                raise accounts.already_there(accounts.account_numbered(database, account))
        if rows:
            return Enrolment([accounts.add_student(database, students[min(rows)])])
        accounts.require_new(database, who)
        notes = [f"{who} is not on the roster, and gets no grade until they are."] if roster else []
        return Enrolment([accounts.add_student(database, Student(who))], notes)


def tie_to_row(competition: Competition, account: Account, who: str) -> Student:
    """The teacher's word that an account is this row's, after a change of name or id."""
    students = _required_roster(competition).students
    index, database = RosterIndex(students), competition.database
    rows = _rows_meant(index, who)
    if len(rows) != 1 or account.is_staff:
        raise Refused(
            f"Name a student's account, and then one row of the roster by its id. '{one_line(who)}' fits {len(rows)}."
        )
    student = students[min(rows)]
    with database.transaction():
        for other, row in rows_by_account(accounts.accounts_in(database), students).items():
            if row in rows and other != account.id:
                raise Refused(
                    f"{student.full_label} already has another account. Remove that, or tie it to its own row."
                )
        accounts.take_name_and_id(database, account, student)
        assert account.team is not None
        if not (team := accounts.team_numbered(database, account.team)).on_roster:
            _rename_team(database, team, Student(student.name, student.id))
    return student


def _rows_meant(index: RosterIndex, who: str) -> Rows:
    return index.with_exactly(who) or index.with_id(who) or index.named(who)


def _required_roster(competition: Competition) -> Roster:
    if competition.league_file and competition.trouble_with_terms:
        raise Refused(competition.trouble_with_terms)
    if competition.roster is None:
        raise Refused(
            "The league has no roster with students in it. Save your class list as the file that its `roster` names, "
            "or add accounts one by one."
        )
    return competition.roster


def enrol_roster(competition: Competition) -> Enrolment:
    """Make the accounts that are missing, and bring the others' names and teams up to date."""
    database, roster = competition.database, _required_roster(competition)
    done, students = Enrolment(notes=list(roster.notes)), roster.students
    _require_distinct_teams(students)
    with database.transaction():
        everyone = accounts.accounts_in(database)
        rows = rows_by_account(everyone, students)
        done.notes += _follow_roster(database, {each: students[rows[each.id]] for each in everyone if each.id in rows})
        strangers = [each for each in everyone if not each.is_staff and each.id not in rows]
        without_ids = Counter(squash(student.name) for student in students if not student.id)
        taken, doubtful = set(rows.values()), []
        for student in (student for row, student in enumerate(students) if row not in taken):
            has_a_namesake = not student.id and (without_ids[squash(student.name)] > 1 or not squash(student.name))
            if has_a_namesake or any(_may_be(each, student) for each in strangers):
                doubtful.append(student.full_label)
            else:
                done.added.append(accounts.add_student(database, student))
    if doubtful:
        done.notes.append(
            f"No account was made for {listing(doubtful, 20)}: another row or account has that name or id. Give each "
            "row its own id. If it is the same student, use `arena accounts DIR tie NAME ID`; if not, add them by id."
        )
    if strangers:
        done.notes.append(
            f"Accounts that are not on the roster: {listing([each.full_label for each in strangers], 20)}."
        )
    return done


def _require_distinct_teams(students: Sequence[Student]) -> None:
    """Teams are told apart by their letters and digits, so C++ and C# would see each other's source."""
    first: dict[str, tuple[str, str]] = {}
    for team in dict.fromkeys(student.team for student in students):
        symbols = re.sub(r"[\w\s.,'\u2019-]", "", unicodedata.normalize("NFKC", team))
        other, its_symbols = first.setdefault(squash(team), (team, symbols))
        if its_symbols != symbols:
            raise Refused(
                f"On the roster, the teams '{other}' and '{team}' differ only in their symbols. Spell them the same if "
                "they are one team, or else give one of them a letter or a digit more."
            )


def _may_be(account: Account, student: Student) -> bool:
    has_the_name = squash(account.name) in spellings(student.name) - {""}
    has_the_id = bool(student.id) and account.student_id == student.id
    return has_the_name or has_the_id


def _follow_roster(database: Database, students: dict[Account, Student]) -> list[str]:
    """Update names and teams, and return notes for the teacher. Uploads move only when their whole team moves."""
    notes = []
    rows = {account.id: student for account, student in students.items()}
    for account, student in students.items():
        accounts.take_name_and_id(database, account, student)
        if account.name and squash(account.name) not in spellings(student.name):
            notes.append(f"The account of {account.full_label} is now called {student.label}.")
    members = {team: accounts.members_of(database, team.id) for team in accounts.teams_in(database).values()}
    leaving = []
    # Those with uploads come first, so that a new team is the one that has them.
    for team in sorted(members, key=lambda team: not uploads_in(database, team.id)):
        own = {member: rows[member.id] for member in members[team] if member.id in rows}
        places = {squash(student.team) or member.id for member, student in own.items()}
        if len(own) == len(members[team]) and len(places) == 1:
            notes += _move_together(database, team, next(iter(own.values())))
        else:
            leaving += [(team, *pair) for pair in own.items() if squash(pair[1].team) != squash(team.on_roster)]
    for team, member, student in leaving:
        database.change("UPDATE accounts SET team = ? WHERE id = ?", accounts.team_for(database, student), member.id)
        where = f"in {student.team}" if student.team else "on their own"
        left = f" The uploads of {team.name} stay with that team." if uploads_in(database, team.id) else ""
        lost = f" They no longer have the extension of {team.name}." if team.extended_to else ""
        notes.append(f"{student.label} is now {where}.{left}{lost}")
    accounts.drop_unused_teams(database)
    return notes


def _rename_team(database: Database, team: Team, student: Student) -> None:
    others = [other for other in accounts.teams_in(database).values() if other.id != team.id]
    name = accounts.free_team_name(student, others)
    database.change("UPDATE teams SET name = ?, on_roster = ? WHERE id = ?", name, student.team, team.id)


def _move_together(database: Database, team: Team, student: Student) -> list[str]:
    if (joined := accounts.known_team(database, student)) is None:
        if student.team or team.on_roster or not squash(team.name).startswith(squash(student.label)):
            _rename_team(database, team, student)
        return []
    if joined.id == team.id:
        return []
    had_uploads = bool(uploads_in(database, team.id))
    for table in ("accounts", "uploads", "jobs"):
        database.change(f"UPDATE {table} SET team = ? WHERE team = ?", joined.id, team.id)
    if team.extended_to and team.extended_to > (joined.extended_to or datetime.min):
        values = team.extended_to.isoformat(), team.extension_reason, joined.id
        database.change("UPDATE teams SET extended_to = ?, extension_reason = ? WHERE id = ?", *values)
    if not had_uploads:
        return [f"{team.name} is now in {joined.name}."]
    jobs.add_job(database, jobs.MERGE, joined.id, uploads_in(database, joined.id)[-1].version)
    return [f"{team.name} is now in {joined.name}, with all uploads. The newest bot plays, until they choose another."]
