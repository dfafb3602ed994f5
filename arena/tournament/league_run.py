"""Runs a league."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import Listener, ignore, note
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.loader import LeagueSource, load_league
from arena.league.model import LADDER, LEAGUE_FILE, League
from arena.league.roster.accounting import problems_in
from arena.league.roster.matching import match_roster
from arena.league.units import seconds_in
from arena.results.api import Results
from arena.results.store.folder import is_served, locked, store_path
from arena.results.store.journal import shared_disk_note
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import StoreWriter
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.names import refused_wishes
from arena.submissions.twins import programs_of
from arena.tournament.admission import admit, cautions, conditions_for, has_sandbox, note_on_left_out, require_toolchain
from arena.tournament.deadline import Deadline
from arena.tournament.entrants import Entrants, check_table_sizes, gather_entrants
from arena.tournament.ladder_run import run_ladder
from arena.tournament.luck import bring_luck_up_to_date, prepare_luck
from arena.tournament.matchmakers.fixed_plan import FixedPlan
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.matchmakers.until_precise import Precision, UntilPrecise
from arena.tournament.pools import open_pool
from arena.tournament.resume import Plan, Resumed, plan_league, resume
from arena.tournament.reuse_policy import reuse_for
from arena.tournament.storage import ensure_store, play_into, stored_bot, writing_to
from arena.tournament.workers.jobs import Conditions, Refusal
from arena.tournament.workers.pool import OutOfTime, Pool

_BEFORE_ANY_GAME = (
    "The time was up before the bots were all built and greeted and the game was ready, so nothing was played, and no "
    "new or changed bot was taken in. Run again, for longer."
)

_WORKED_BEFORE = "The same files worked in an earlier run, but no longer do."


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
            field = _settle_field(pool, resumed, conditions, update, listener, deadline.with_grace)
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
            matchmaker = _matchmaker_for(plan, writer)
            by_version = {bot.version: bot for bot in field.bots}
            play_into(writer, matchmaker, pool, by_version, conditions, luck, listener, deadline)
            time_is_up = not matchmaker.finished
    if not plan.sizes:
        raise _too_few(bots)
    if time_is_up:
        listener(note(_time_is_up(plan, matchmaker, fresh)))
    if isinstance(matchmaker, UntilPrecise) and (shortfall := _note_on_precision(matchmaker, time_is_up)):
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


@dataclass(frozen=True)
class Field:
    bots: list[BotSpec]
    """With the recipes that they were admitted by."""
    stored: list[StoredBot]
    plan: Plan


def _settle_field(
    pool: Pool, resumed: Resumed, conditions: Conditions, update: bool, listener: Listener, until: float | None
) -> Field:
    """Admit the newcomers, and then each earlier bot that has games to play: the host may have changed since."""
    entrants, past, verdicts = resumed.entrants, resumed.past, dict(resumed.verdicts)
    bots = {bot.version: bot for bot in entrants.bots}

    def failures_among(versions: Collection[str]) -> Iterator[tuple[BotSpec, Refusal]]:
        chosen = [bot for version, bot in bots.items() if version in versions]
        for _, admission in admit(pool, chosen, conditions, listener, until, past.programs):
            bots[admission.bot.version] = admission.bot
            if admission.refusal:
                yield admission.bot, admission.refusal

    tried = bots.keys() - verdicts.keys()
    for bot, refusal in failures_among(tried):
        if bot.worked_before or _failed_after_working(past.versions.get(bot.version)):
            verdicts[bot.version] = _no_longer_works(refusal)
        else:
            require_toolchain(bot, refusal)
            verdicts[bot.version] = refusal
    while True:
        plan = plan_league(entrants, past, {version for version, refusal in verdicts.items() if refusal})
        untried = {version for table in plan.to_play for version in table.bots} - tried
        tried |= untried
        if not (failures := list(failures_among(untried))):
            break
        if not update:
            raise HostError(_cannot_go_on(failures))
        verdicts |= {bot.version: _no_longer_works(refusal) for bot, refusal in failures}
    stored = [stored_bot(bot, past.versions.get(version), verdicts.get(version)) for version, bot in bots.items()]
    return Field(list(bots.values()), stored, plan)


def _failed_after_working(earlier: StoredBot | None) -> bool:
    return earlier is not None and (earlier.excluded or "").startswith(_WORKED_BEFORE)


def _no_longer_works(refusal: Refusal) -> Refusal:
    """Its files have not changed, so something else has."""
    return Refusal(refusal.kind, f"{_WORKED_BEFORE} {refusal.detail}", "unclear")


def _cannot_go_on(failures: list[tuple[BotSpec, Refusal]]) -> str:
    reasons = [f"{bot.name} worked in an earlier run, but now fails ({no.kind}). {no.detail}" for bot, no in failures]
    advice = (
        "Mend what has changed on this host, and run again. Or run with --update to go on without "
        f"{'it' if len(failures) == 1 else 'them'}, which sets those games aside and gives no grade."
    )
    return "\n".join([*reasons, advice])


def _matchmaker_for(plan: Plan, writer: StoreWriter) -> FixedPlan | UntilPrecise:
    """Return the run's matchmaker. The bots and the plan must already be in the store."""
    store = StoreReader(writer.folder).snapshot()
    fixed, grading = FixedPlan(plan.to_play, sum(table.games for table in plan.kept)), store.settings.grading
    playing = {bot.name: bot for bot in store.playing()}
    if not (grading and grading.within and plan.sizes == (2,) and playing.keys() >= grading.beat.keys()):
        return fixed
    goal = Precision(
        within=grading.within,
        max_games=grading.max_games,
        benchmarks={playing[name].version: benchmark for name, benchmark in grading.beat.items()},
        programs=programs_of(store, [bot for bot in playing.values() if bot.is_graded_under(grading)]),
        with_luck=not store.settings.luck_left_in,
    )
    matchmaker = UntilPrecise(fixed, goal, store.next_game(), writer.plan)
    matchmaker.hear(store.games())
    return matchmaker


def _note_on_precision(matchmaker: UntilPrecise, time_is_up: bool) -> str | None:
    """Return a note if some grades are less precise than the league asks."""
    if not (unsure := matchmaker.unsure()):
        return None
    why = "" if time_is_up else " They have played their `max_games`: raise that to go on."
    return f"Not yet as precise as `within` asks: {count(len(unsure), 'grade')}, which `arena grades` flags.{why}"
