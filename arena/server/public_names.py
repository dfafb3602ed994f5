"""Decide what the public pages call each bot.

A team keeps its alias from version to version, and in the final.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena.league.roster.student import Student
from arena.report.aliases import Aliases
from arena.results.store.records import LeagueSettings, StoredBot
from arena.server.accounts import list_accounts, teams_by_id
from arena.server.competition import Competition


def public_names(competition: Competition, settings: LeagueSettings, bots: Iterable[StoredBot]) -> Aliases:
    """Return the public names of these bots. If two bots have the same name, the later one is used."""
    database = competition.database
    config = competition.config
    teams = teams_by_id(database)
    team_by_version = dict(database.rows("SELECT version, team FROM uploads"))
    by_name = {bot.name: bot for bot in bots}
    team_aliases: Mapping[str, str] = {
        name: teams[team_by_version[bot.version]].alias
        for name, bot in by_name.items()
        if bot.version in team_by_version
    }
    students = [Student(account.name, account.student_id) for account in list_accounts(database)]
    if config.roster:
        students += config.roster.students
    real_names = [student.label for student in students if student.name] + [student.team for student in students]
    # A name with a space and no digits is not an id, even if somebody's login is part of it.
    safe_names = {name for name in real_names if " " in name and not any(map(str.isdigit, name))}
    anonymous = config.league.uses_aliases
    settings = replace(settings, roster=tuple(students), anonymous=anonymous, asks_for_names=not anonymous)
    return Aliases(
        settings, list(by_name.values()), anonymous=False, earlier_aliases=team_aliases, safe_names=safe_names
    )


def ladder_public_names(competition: Competition, settings: LeagueSettings) -> Aliases:
    lineup = competition.lineup.read()
    return public_names(competition, settings, [*lineup.versions.values(), *lineup.entered.values()])
