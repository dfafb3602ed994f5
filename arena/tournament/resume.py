"""Decide whether a league may continue from its results folder, and plan the tables that it still needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.league.bots.spec import BotSpec
from arena.league.grading import Grading, staff_without_points
from arena.league.model import GAUNTLET, LADDER
from arena.league.schedule.planner import MAX_GAMES_WITHOUT_TOKEN, cap_at_even_share, plan_tables
from arena.league.schedule.tables import Table
from arena.results.store.records import RETIRED_BY_STAFF, StoredBot
from arena.tournament.entrants import Entrants, check_grading
from arena.tournament.previous_run import START_AGAIN_ADVICE, PreviousRun, format_changes, read_previous_run
from arena.tournament.workers.jobs import Refusal


@dataclass(frozen=True)
class ResumedLeague:
    """A resumed league holds the entrants together with what earlier runs left in the results folder."""

    entrants: Entrants
    """The bots in here have been given their versions."""
    previous_run: PreviousRun
    known_refusals: dict[str, Refusal | None]
    """This maps each version that needs no new admission to the reason why it was excluded, or to None if it plays."""


@dataclass(frozen=True)
class Plan:
    """A plan holds the table sizes, the played tables that still count, and the tables that are left to play."""

    sizes: tuple[int, ...]
    kept: list[Table]
    to_play: list[Table]


def resume(folder: Path, entrants: Entrants, fresh: bool, update: bool) -> ResumedLeague:
    """Match the entrants with the results in `folder`.

    Raise InputError if continuing would mix two versions of a bot or of the rules.
    """
    seed = entrants.league.seed
    # A check of the whole file would keep a server's students waiting for longer at each start.
    verify = not (entrants.league.served and entrants.league.format == LADDER)
    previous_run = read_previous_run(folder, fresh, seeds.new_secret() if seed is None else seed, verify)
    previous_run.require_same_settings(folder, entrants.settings(previous_run.secret if seed is None else seed, ()))
    bots, predecessors = previous_run.match_bots(entrants.bots)
    entrants = replace(entrants, bots=bots)
    check_grading(entrants)
    changes = [] if update else _changed_entries(previous_run, entrants, predecessors)
    if changes:
        raise InputError(
            f"The league has changed since the games in {folder} were played:\n{format_changes(changes)}\n"
            f"`--update` keeps the games that still count and plays the rest; {START_AGAIN_ADVICE}"
        )
    # A bot that the staff have retired does not keep the result of its earlier admission.
    entered = {bot.version for bot in bots if bot.problem != RETIRED_BY_STAFF}
    known_refusals: dict[str, Refusal | None] = {}
    for old in previous_run.bots:
        if old.version not in entered:
            continue
        if not old.excluded:
            known_refusals[old.version] = None
        elif not update:  # With `update`, an excluded version gets another try.
            known_refusals[old.version] = Refusal(str(old.excluded_kind), old.excluded, old.blame)
    return ResumedLeague(entrants, previous_run, known_refusals)


def plan_league(entrants: Entrants, previous_run: PreviousRun, excluded: set[str]) -> Plan:
    """Return the tables to keep and to play, without the versions in `excluded`."""
    league = entrants.league
    playing = [bot for bot in entrants.bots if bot.version not in excluded]
    sizes = entrants.sizes(playing)
    played_before = {(bot.version, bot.staff) for bot in previous_run.bots if not bot.excluded}
    unchanged = {bot.version for bot in playing if (bot.version, bot.staff) in played_before}
    kept = [table for table in previous_run.played if len(table.bots) in sizes and unchanged.issuperset(table.bots)]
    precision = _precision_settings(league.grading)
    previous_grading = previous_run.settings.grading if previous_run.settings else None
    previous_precision = _precision_settings(previous_grading)
    same_goal = previous_run.settings and (previous_run.settings.seats, previous_run.settings.games_per_bot) == (
        sizes,
        league.games_per_bot,
    )
    staff = {bot.name for bot in playing if bot.staff and league.format == GAUNTLET}
    without_points = staff_without_points(league.grading, staff)
    previously_without_points = staff_without_points(previous_grading, staff)
    same_grading = (precision, without_points) == (previous_precision, previously_without_points)
    if same_goal and same_grading and len(unchanged) == len(played_before) == len(playing):
        return Plan(sizes, kept, list(previous_run.planned))
    # The planner is given names, because their order is the same for every seed and the order of version ids is not.
    names = {bot.version: bot.name for bot in playing}
    others = [bot.name for bot in playing if bot.name not in staff]
    played = _rename_bots(kept, names)
    if league.games_per_bot <= MAX_GAMES_WITHOUT_TOKEN * len(staff):
        without_points = frozenset()
    may_be_uneven = precision or previous_precision or (previously_without_points and sizes == (2,))
    if may_be_uneven and not without_points:
        played = cap_at_even_share(played, league.games_per_bot, opponents=len(staff) or len(others) - 1)
    try:
        tables = plan_tables(
            others, sizes, league.games_per_bot, played, previous_run.next_game, list(staff), without_points
        )
    except InputError as error:
        raise InputError(f"{league.location_of('games_per_bot')}{error}") from None
    return Plan(sizes, kept, _rename_bots(tables, {name: version for version, name in names.items()}))


def _precision_settings(grading: Grading | None) -> object:
    """Return the grading's settings that decide which extra games are planned, or None if it asks for none."""
    return (grading.within, grading.max_games, dict(grading.beat)) if grading and grading.within else None


def _rename_bots(tables: Sequence[Table], names: Mapping[str, str]) -> list[Table]:
    return [Table(table.first_game, tuple(names[bot] for bot in table.bots), table.rotations) for table in tables]


def _changed_entries(
    previous_run: PreviousRun, entrants: Entrants, predecessors: Sequence[StoredBot | None]
) -> list[str]:
    """Describe each change to the league's bots or table sizes since the previous run.

    `predecessors` holds, for each entrant, the bot that it was in that run.
    """
    if previous_run.settings is None:
        return []
    pairs = list(zip(entrants.bots, predecessors, strict=True))
    changes = []
    for new, old in pairs:
        if old and (old.version, old.staff) != (new.version, new.staff):
            changes.append(f"{new.name} has {_describe_change(new, old)}")
    changes += [f"{new.name} is new" for new, old in pairs if old is None]
    continued = {old.version for old in predecessors if old}
    changes += [f"{old.name} is no longer in the league" for old in previous_run.bots if old.version not in continued]
    # A ladder's table sizes are not checked here, because they also depend on the submitted versions.
    if entrants.league.format == LADDER:
        return changes
    sizes = entrants.sizes([bot for bot in previous_run.bots if not bot.excluded])
    dropped_sizes = [size for size in previous_run.settings.seats if size not in sizes]
    return changes or [f"tables of {size} are no longer played" for size in dropped_sizes]


def _describe_change(new: BotSpec, old: StoredBot) -> str:
    """Return the words that complete the sentence "NAME has ..."."""
    if old.program is None and old.fingerprint == new.fingerprint and old.version != new.version:
        return "the same files, but release 1.0 may have built or started them differently"
    if old.program and replace(old.program, dependencies=new.program.dependencies).fingerprint == new.fingerprint:
        return "changed" if old.staff != new.staff else "other `packages` or `dependencies`"
    return "changed"
