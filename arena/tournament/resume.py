"""Whether a league may go on from its results folder, and which tables it then needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.league.bots.spec import BotSpec
from arena.league.grading import Grading
from arena.league.model import GAUNTLET, LADDER
from arena.league.schedule.planner import even_part, plan_tables
from arena.league.schedule.tables import Table
from arena.results.store.records import RETIRED_BY_STAFF, StoredBot
from arena.tournament.entrants import Entrants, check_benchmarks
from arena.tournament.previous_run import START_AGAIN, Past, listed, read_past
from arena.tournament.workers.jobs import Refusal


@dataclass(frozen=True)
class Resumed:
    entrants: Entrants
    """With their versions."""
    past: Past
    verdicts: dict[str, Refusal | None]
    """The versions that need no new admission, with why each was excluded, if it was."""


@dataclass(frozen=True)
class Plan:
    sizes: tuple[int, ...]
    kept: list[Table]
    to_play: list[Table]


def resume(folder: Path, entrants: Entrants, fresh: bool, update: bool) -> Resumed:
    """Raises InputError if going on would mix two versions of a bot or of the rules."""
    seed = entrants.league.seed
    past = read_past(folder, fresh, seeds.new_secret() if seed is None else seed)
    past.require_same_settings(folder, entrants.settings(past.secret if seed is None else seed, ()))
    bots, before = past.recognise(entrants.bots)
    entrants = replace(entrants, bots=bots)
    check_benchmarks(entrants)
    if not update and (changes := _changed_entries(past, entrants, before)):
        raise InputError(
            f"The league has changed since the games in {folder} were played:\n{listed(changes)}\n"
            f"`--update` keeps the games that still count and plays the rest; {START_AGAIN}"
        )
    entered = {bot.version for bot in bots if bot.problem != RETIRED_BY_STAFF}  # Whatever it was found to be before.
    verdicts = {
        old.version: Refusal(str(old.excluded_kind), old.excluded, old.blame) if old.excluded else None
        for old in past.bots
        if old.version in entered and not (update and old.excluded)
    }
    return Resumed(entrants, past, verdicts)


def plan_league(entrants: Entrants, past: Past, excluded: set[str]) -> Plan:
    league = entrants.league
    playing = [bot for bot in entrants.bots if bot.version not in excluded]
    sizes = entrants.sizes(playing)
    before = {(bot.version, bot.staff) for bot in past.bots if not bot.excluded}
    unchanged = {bot.version for bot in playing if (bot.version, bot.staff) in before}
    kept = [table for table in past.played if len(table.bots) in sizes and unchanged.issuperset(table.bots)]
    precision = _precision_asked(league.grading)
    precision_before = _precision_asked(past.settings.grading) if past.settings else None
    same_goal = past.settings and (past.settings.seats, past.settings.games_per_bot) == (sizes, league.games_per_bot)
    if same_goal and precision == precision_before and len(unchanged) == len(before) == len(playing):
        return Plan(sizes, kept, list(past.planned))
    # The planner goes by the names' order, which unlike the versions' ids is the same for every seed.
    names = {bot.version: bot.name for bot in playing}
    staff = {bot.name for bot in playing if bot.staff and league.format == GAUNTLET}
    others = [bot.name for bot in playing if bot.name not in staff]
    played = _renamed(kept, names)
    if precision or precision_before:
        played = even_part(played, league.games_per_bot, opponents=len(staff) or len(others) - 1)
    try:
        tables = plan_tables(others, sizes, league.games_per_bot, played, past.next_game, list(staff))
    except InputError as error:
        raise InputError(f"{league.where('games_per_bot')}{error}") from None
    return Plan(sizes, kept, _renamed(tables, {name: version for version, name in names.items()}))


def _precision_asked(grading: Grading | None) -> object:
    """All that the planning of further games depends on."""
    return (grading.within, grading.max_games, dict(grading.beat)) if grading and grading.within else None


def _renamed(tables: Sequence[Table], names: Mapping[str, str]) -> list[Table]:
    return [Table(table.first_game, tuple(names[bot] for bot in table.bots), table.rotations) for table in tables]


def _changed_entries(past: Past, entrants: Entrants, before: Sequence[StoredBot | None]) -> list[str]:
    if past.settings is None:
        return []
    pairs = list(zip(entrants.bots, before, strict=True))
    followed = {old.version for old in before if old}
    changes = [
        *(
            f"{new.name} has {_what_changed(new, old)}"
            for new, old in pairs
            if old and (old.version, old.staff) != (new.version, new.staff)
        ),
        *(f"{new.name} is new" for new, old in pairs if old is None),
        *(f"{old.name} is no longer in the league" for old in past.bots if old.version not in followed),
    ]
    if entrants.league.format == LADDER:
        return changes  # Its table sizes depend on the submitted versions too.
    sizes = entrants.sizes([bot for bot in past.bots if not bot.excluded])
    return changes or [f"tables of {size} are no longer played" for size in past.settings.seats if size not in sizes]


def _what_changed(new: BotSpec, old: StoredBot) -> str:
    if old.program is None and old.fingerprint == new.fingerprint and old.version != new.version:
        return "the same files, but release 1.0 may have built or started them differently"
    if old.program and replace(old.program, dependencies=new.program.dependencies).fingerprint == new.fingerprint:
        return "changed" if old.staff != new.staff else "other `packages` or `dependencies`"
    return "changed"
