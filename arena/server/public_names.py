"""What the public calls each bot. A team keeps its alias from version to version, and into the final."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena.league.roster.student import Student
from arena.report.aliases import Aliases
from arena.results.store.records import Settings, StoredBot
from arena.server.accounts import accounts_in, teams_in
from arena.server.competition import Competition


def public_names(competition: Competition, settings: Settings, bots: Iterable[StoredBot]) -> Aliases:
    """Of two of the bots with one name, the later counts."""
    database, terms = competition.database, competition.terms
    teams, owners = teams_in(database), dict(database.rows("SELECT version, team FROM uploads"))
    by_name = {bot.name: bot for bot in bots}
    lasting: Mapping[str, str] = {
        name: teams[owners[bot.version]].alias for name, bot in by_name.items() if bot.version in owners
    }
    students = [Student(account.name, account.student_id) for account in accounts_in(database)]
    students += terms.roster.students if terms.roster else ()
    given = [text for student in students for text in (student.name and student.label, student.team)]
    harmless = {text for text in given if " " in text and not any(map(str.isdigit, text))}
    settings = replace(settings, roster=tuple(students), anonymous=terms.league.anonymous)
    return Aliases(settings, [*by_name.values()], anonymous=False, lasting=lasting, harmless=harmless)


def names_on_the_ladder(competition: Competition, settings: Settings) -> Aliases:
    lineup = competition.lineup.read()
    return public_names(competition, settings, [*lineup.versions.values(), *lineup.entered.values()])
