"""Ties accounts to the roster. An account is a row's by its id or, where the roster has none, by its whole name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.roster.index import RosterIndex, spellings
from arena.roster.student import Roster, Student
from arena.serving import accounts
from arena.serving.accounts import Account, Team
from arena.serving.competition import Competition
from arena.serving.database import Database
from arena.serving.refusals import Refused
from arena.text import listing, one_line, squash, words


@dataclass
class Enrolment:
    added: list[Account] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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
    # Its name may have been corrected. One that is wholly new is someone else's, who now has that id.
    return [row for row in rows if not students[row].name or {*words(students[row].name)} & {*words(account.name)}]


def enrol_one(competition: Competition, who: str) -> Enrolment:
    """`who` is a name, or an id on the roster."""
    database, who = competition.database, accounts.checked_name(who)
    roster = competition.roster
    students = roster.students if roster else ()
    _require_distinct_teams(students)
    index = RosterIndex(students)
    rows = index.with_exactly(who) or index.with_id(who) or index.named(who)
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


def enrol_roster(competition: Competition) -> Enrolment:
    """Make the accounts that are missing, and bring the others' names and teams up to date."""
    database, roster = competition.database, competition.roster
    if competition.league_file and competition.trouble_with_terms:
        raise Refused(competition.trouble_with_terms)
    if roster is None:
        raise Refused(
            "The league has no roster with students in it. Save your class list as the file that its `roster` names, "
            "or add accounts one by one."
        )
    done, students = Enrolment(notes=list(roster.notes)), roster.students
    _require_distinct_teams(students)
    with database.transaction():
        everyone = accounts.accounts_in(database)
        rows = rows_by_account(everyone, students)
        done.notes += _follow(database, {each: students[rows[each.id]] for each in everyone if each.id in rows})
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
            "row its own id, and each student the id that they had. If it is someone else, add them by their id."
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
    return squash(account.name) in spellings(student.name) - {""} or account.student_id == student.id != ""


def _follow(database: Database, students: dict[Account, Student]) -> list[str]:
    """A team's uploads stay with it. So one whose members all go on together is renamed, not left behind."""
    notes: list[str] = []
    for account, student in students.items():
        if account.name and squash(account.name) not in spellings(student.name):
            notes.append(f"The account of {account.full_label} is now called {student.label}.")
        database.change(
            "UPDATE accounts SET name = ?, student_id = ? WHERE id = ?", student.name, student.id, account.id
        )
    by_id = {account.id: student for account, student in students.items()}
    senders = {team for (team,) in database.rows("SELECT DISTINCT team FROM uploads")}
    for account, student in sorted(students.items(), key=lambda pair: pair[0].team not in senders):
        assert account.team is not None
        team = accounts.team_numbered(database, account.team)
        mates = [by_id.get(each.id) for each in accounts.members_of(database, team.id) if each.id != account.id]
        if squash(team.on_roster) == squash(student.team):
            if not student.team and squash(account.name) != squash(student.name):
                _rename(database, team, student)
            continue
        go_together = all(mate and student.team and squash(mate.team) == squash(student.team) for mate in mates)
        if go_together and not accounts.known_team(database, student):
            _rename(database, team, student)
            continue
        database.change("UPDATE accounts SET team = ? WHERE id = ?", accounts.team_for(database, student), account.id)
        left = f" The uploads of {team.name} stay with that team." if team.id in senders else ""
        lost = " Its extension does too." if team.extended_to else ""
        notes.append(f"{student.label} is now {f'in {student.team}' if student.team else 'on their own'}.{left}{lost}")
    accounts.drop_unused_teams(database)
    return notes


def _rename(database: Database, team: Team, student: Student) -> None:
    name = accounts.free_team_name(student, [other for other in accounts.teams_in(database).values() if other != team])
    database.change("UPDATE teams SET name = ?, on_roster = ? WHERE id = ?", name, student.team, team.id)
