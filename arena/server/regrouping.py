"""Brings accounts' names and teams up to date with the roster. Uploads move only when their whole team does."""

from datetime import datetime

from arena.common.text import squash
from arena.league.roster.index import spellings
from arena.league.roster.student import Student
from arena.server import accounts, jobs
from arena.server.accounts import Account, Team
from arena.server.database import Database
from arena.server.uploads import uploads_in


def follow_roster(database: Database, students: dict[Account, Student]) -> list[str]:
    """Returns what to tell the teacher."""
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


def rename_team(database: Database, team: Team, student: Student) -> None:
    others = [other for other in accounts.teams_in(database).values() if other.id != team.id]
    name = accounts.free_team_name(student, others)
    database.change("UPDATE teams SET name = ?, on_roster = ? WHERE id = ?", name, student.team, team.id)


def _move_together(database: Database, team: Team, student: Student) -> list[str]:
    if (joined := accounts.known_team(database, student)) is None:
        if student.team or team.on_roster or not squash(team.name).startswith(squash(student.label)):
            rename_team(database, team, student)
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
