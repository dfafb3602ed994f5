"""Runs a league."""

import os
import re
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import Listener, ignore, note
from arena.common.text import count
from arena.league.loader import LeagueSource, load_league
from arena.league.model import LADDER, LEAGUE_FILE, League
from arena.league.roster.accounting import problems_in
from arena.league.roster.matching import match_roster
from arena.league.units import seconds_in
from arena.results.api import Results
from arena.results.store.folder import is_served, locked, store_path
from arena.results.store.journal import shared_disk_note
from arena.results.store.records import StoredBot
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.names import refused_wishes
from arena.tournament.admission import cautions, conditions_for, has_sandbox, note_on_left_out
from arena.tournament.deadline import Deadline
from arena.tournament.entrants import Entrants, check_table_sizes, gather_entrants
from arena.tournament.field import settle_field
from arena.tournament.ladder_run import run_ladder
from arena.tournament.luck import bring_luck_up_to_date, prepare_luck
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.matchmakers.until_precise import UntilPrecise
from arena.tournament.pools import open_pool
from arena.tournament.precision import matchmaker_for, note_on_precision
from arena.tournament.resume import Plan, Resumed, resume
from arena.tournament.reuse_policy import reuse_for
from arena.tournament.storage import ensure_store, play_into, writing_to
from arena.tournament.workers.pool import OutOfTime

_BEFORE_ANY_GAME = (
    "The time was up before the bots were all built and greeted and the game was ready, so nothing was played, and no "
    "new or changed bot was taken in. Run again, for longer."
)


@dataclass(frozen=True)
class RunOptions:
    """Those of `arena run`."""

    workers: int | None = None
    cluster: str | None = None
    fresh: bool = False
    update: bool = False
    watch: bool = False


@using_cache()
def run(
    league: LeagueSource,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    fresh: bool = False,
    update: bool = False,
    cluster: str | None = None,
    progress: Listener | None = None,
    duration: str | float | timedelta | None = None,
    watch: bool = False,
) -> Results:
    """Play a league, or what is left of it, as `arena run` does. `league` is a path, or a dict with the file's keys."""
    listener, deadline = progress or ignore, Deadline.after(seconds_in(duration))
    entrants, folder = prepare(league, out, fresh, update)
    if watch and entrants.league.format != LADDER:
        raise InputError("--watch waits for new versions, which only a ladder takes. Leave it out.")
    how = RunOptions(workers, cluster, fresh=fresh, update=update, watch=watch)
    return play_league(entrants, folder, how, listener, deadline)


def play_league(entrants: Entrants, folder: Path, how: RunOptions, listener: Listener, deadline: Deadline) -> Results:
    """Call it while using the cache."""
    fresh, update = how.fresh, how.update
    for warning in filter(None, [*entrants.warnings(), shared_disk_note(folder)]):
        listener(note(warning))
    setup = entrants.league.setup
    with open_pool(how.workers, how.cluster, setup, listener) as pool, locked(folder):
        resumed = resume(folder, entrants, fresh, update)
        if entrants.league.format == LADDER:
            run_ladder(folder, pool, resumed, listener, deadline, fresh=fresh, update=update, watch=how.watch)
            return Results(folder)
        entrants, secret = resumed.entrants, resumed.past.secret
        try:
            sandbox = has_sandbox(pool, setup.sandbox, entrants.all_arenas_own, listener, deadline.with_grace)
            conditions = conditions_for(setup, secret, sandbox, reuse_for(setup, ranked=True))
            field = settle_field(pool, resumed, conditions, update, listener, deadline.with_grace)
            luck = prepare_luck(setup, field.plan.sizes, resumed.past.luck_weights, listener, deadline.with_grace)
        except OutOfTime:
            ensure_store(folder, entrants.settings(secret, ()), fresh, listener)
            listener(note(_BEFORE_ANY_GAME))
            return Results(folder)
        bots, plan = field.stored, field.plan
        _announce(resumed, plan, bots, listener)
        settings = replace(entrants.settings(secret, plan.sizes), luck_left_in=luck.left_in)
        ensure_store(folder, settings, fresh, listener)
        with writing_to(folder, field.bots) as writer:
            writer.enter(settings, bots, plan.kept, plan.to_play)
            bring_luck_up_to_date(writer, luck, setup.game, pool, listener, deadline.with_grace)
            matchmaker = matchmaker_for(plan, writer)
            by_version = {bot.version: bot for bot in field.bots}
            play_into(writer, matchmaker, pool, by_version, conditions, luck, listener, deadline)
            time_is_up = not matchmaker.finished
    if not plan.sizes:
        raise _too_few(bots)
    if time_is_up:
        listener(note(_time_is_up(plan, matchmaker, fresh)))
    if isinstance(matchmaker, UntilPrecise) and (shortfall := note_on_precision(matchmaker, time_is_up)):
        listener(note(shortfall))
    return Results(folder)


def prepare(
    league: LeagueSource, out: str | os.PathLike[str] | None, fresh: bool, update: bool
) -> tuple[Entrants, Path]:
    if fresh and update:
        raise InputError("--fresh starts again and --update goes on. Choose one.")
    loaded = load_league(league)
    folder = default_folder(loaded) if out is None else Path(out)
    if is_served(folder):
        raise InputError(
            f"{folder} is a live competition's. `arena serve` goes on with it; for a run, choose another --out."
        )
    entrants = gather_entrants(loaded, folder)
    check_table_sizes(entrants)
    return entrants, folder


def default_folder(league: League) -> Path:
    file = league.path
    if league.format == LADDER and file and file.name == LEAGUE_FILE and store_path(file.parent).exists():
        return file.parent  # Where `arena submit` made it.
    return Path("results", league.path.stem if league.path else re.sub(r"[^\w-]+", "-", league.name))


def _announce(resumed: Resumed, plan: Plan, bots: list[StoredBot], listener: Listener) -> None:
    entrants, past = resumed.entrants, resumed.past
    notes = [*resumed.notes, *refused_wishes(entrants.bots), *cautions(bot for bot in bots if not bot.excluded)]
    names_before = {old.version: old.name for old in past.bots}
    for bot in bots:
        if names_before.get(bot.version, bot.name) != bot.name:
            notes.append(f"{names_before[bot.version]} is now called {bot.name}.")
    if left_out := note_on_left_out(bots):
        notes.append(left_out)
    if entrants.roster is not None:
        notes += problems_in(match_roster(entrants.roster, bots), bots)
    if plan.sizes and entrants.league.setup.seats not in ((), plan.sizes):
        notes.append(f"Too few bots are left for every table size. Playing at {', '.join(map(str, plan.sizes))} seats.")
    kept, played = (sum(table.games for table in tables) for tables in (plan.kept, past.played))
    if played:
        dropped = f", {played - kept:,} set aside" if played > kept else ""
        notes.append(f"{count(kept, 'game')} kept{dropped}, {sum(table.games for table in plan.to_play):,} to play.")
    for message in notes:
        listener(note(message))


def _time_is_up(plan: Plan, matchmaker: Matchmaker, fresh: bool) -> str:
    progress = matchmaker.progress()
    advice = f"Run it again{' without --fresh' if fresh else ''} to go on."
    if progress.done == sum(table.games for table in plan.kept):
        advice += " No table was finished in that time, so allow more."
    return f"The time is up, with {count(progress.total - progress.done, 'game')} still to play. {advice}"


def _too_few(bots: list[StoredBot]) -> ArenaError:
    reasons = "\n".join(f"{bot.name} ({bot.excluded_kind}): {bot.excluded}" for bot in bots if bot.excluded)
    failure = HostError if any(bot.blame == "host" for bot in bots) else InputError
    return failure(f"Too few bots can play to fill a table. Fix these, or add others:\n{reasons}")
