"""Decide what the public pages call each bot.

A team keeps its alias from version to version, and in the final.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from arena.common.text import letters_and_digits
from arena.league.roster.student import Student
from arena.report.aliases import Aliases
from arena.results.store.records import LeagueSettings, StoredBot
from arena.server.accounts import Team, list_accounts, teams_by_id
from arena.server.class_state import list_holdings
from arena.server.competition import Competition

_LONG_NUMBER = re.compile(r"\d{4}")


def public_names(competition: Competition, settings: LeagueSettings, bots: Iterable[StoredBot]) -> Aliases:
    """Return the public names of these bots. If two bots have the same name, the later one is used."""
    database = competition.database
    config = competition.config
    with database.reading():
        accounts, teams, holdings = list_accounts(database), teams_by_id(database), list_holdings(database)
    teams_by_version = defaultdict(list)
    for holding in holdings:
        teams_by_version[holding.version].append(teams[holding.team])
    by_name = {bot.name: bot for bot in bots}
    team_by_name = {
        name: _team_of(bot, teams_by_version[bot.version])
        for name, bot in by_name.items()
        if bot.version in teams_by_version
    }
    team_aliases = {name: team.alias for name, team in team_by_name.items()}
    students = [Student(account.name, account.student_id) for account in accounts]
    if config.roster:
        students += config.roster.students
    ids = {letters_and_digits(student.id) for student in students}
    teams_with_names = {account.team for account in accounts if account.name}
    safe_names = {
        name
        for name, team in team_by_name.items()
        if (team.on_roster or team.id in teams_with_names) and _is_clearly_a_name(name, ids)
    }
    anonymous = config.league.uses_aliases
    settings = replace(settings, roster=tuple(students), anonymous=anonymous, asks_for_names=not anonymous)
    return Aliases(
        settings, list(by_name.values()), anonymous=False, earlier_aliases=team_aliases, safe_names=safe_names
    )


def _team_of(bot: StoredBot, holders: Sequence[Team]) -> Team:
    """Return the team that the bot plays for. After a split, several teams may hold its version."""
    first = min(holders, key=lambda team: team.id)
    return next((team for team in holders if bot.author and bot.author.name == team.name), first)


def _is_clearly_a_name(name: str, ids: Collection[str]) -> bool:
    """Return whether this is the name of a team or a person, even if a login or a short id is part of it.

    The 2 in "Group 2" gives nobody away, although a student may have that id.
    """
    has_several_parts = " " in name or any(map(str.isdigit, name))
    is_an_id = letters_and_digits(name) in ids and not (name.isdigit() and len(name) <= 2)
    return has_several_parts and not is_an_id and not _LONG_NUMBER.search(letters_and_digits(name))


def ladder_public_names(competition: Competition, settings: LeagueSettings) -> Aliases:
    ladder = competition.ladder_versions.read()
    return public_names(competition, settings, [*ladder.versions.values(), *ladder.entered.values()])
