"""Runs a league."""

import os
import re
from contextlib import AbstractContextManager, closing
from pathlib import Path

from arena.errors import ArenaError, HostError, InputError
from arena.league.loader import LeagueSource, load_league
from arena.league.model import League
from arena.progress import Listener, Progress, ignore, note
from arena.ratings.standings import rating_cache
from arena.results import Results
from arena.roster.matching import match_roster
from arena.runner.admission import settle_sandbox
from arena.runner.entrants import Entrants, check_table_sizes, gather_entrants
from arena.runner.field import settle_field
from arena.runner.resumption import Past, Plan, read_past
from arena.store.database import store_path
from arena.store.folder import locked, set_aside
from arena.store.journal import shared_disk_note
from arena.store.reader import StoreReader
from arena.store.records import Settings, StoredBot
from arena.store.writer import StoreWriter, create_store
from arena.text import count
from arena.workers.jobs import Conditions, PlayTable, Pool
from arena.workers.pool import LocalPool


def run(
    league: LeagueSource,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    fresh: bool = False,
    update: bool = False,
    cluster: str | None = None,
    progress: Listener | None = None,
) -> Results:
    """Play a league, or what is left of it, as `arena run` does. `league` is a path, or a dict with the file's keys."""
    tell = progress or ignore
    entrants, folder = prepare(league, out, fresh, update)
    for warning in entrants.warnings():
        tell(note(warning))
    if caution := shared_disk_note(folder):
        tell(note(caution))
    with _open_pool(workers, cluster, entrants, tell) as pool:
        isolation = settle_sandbox(pool, entrants.league.sandbox, entrants.all_builtin, tell)
        with locked(folder):
            past = read_past(folder, entrants, fresh, update)
            conditions = entrants.conditions(past.secret, isolation is not None)
            bots, plan = settle_field(pool, entrants, past, conditions, update, tell)
            _announce(entrants, past, plan, bots, tell)
            settings = entrants.settings(past.secret, plan.sizes)
            with closing(_open_store(folder, past, settings, fresh, tell)) as store:
                store.prepare(settings, bots, plan.kept, plan.to_play)
                if plan.to_play:
                    _play(pool, entrants, plan, conditions, store, tell)
                store.replace_cache(rating_cache(StoreReader(folder)))
    if not plan.sizes:
        raise _too_few(bots)
    return Results(folder)


def prepare(
    league: LeagueSource, out: str | os.PathLike[str] | None, fresh: bool, update: bool
) -> tuple[Entrants, Path]:
    if fresh and update:
        raise InputError("--fresh starts again and --update goes on. Choose one.")
    loaded = load_league(league)
    folder = default_folder(loaded) if out is None else Path(out)
    entrants = gather_entrants(loaded, folder)
    check_table_sizes(entrants)
    return entrants, folder


def default_folder(league: League) -> Path:
    return Path("results", league.path.stem if league.path else re.sub(r"[^\w-]+", "-", league.name))


def _open_pool(
    workers: int | None, cluster: str | None, entrants: Entrants, tell: Listener
) -> AbstractContextManager[Pool]:
    if cluster is None:
        return LocalPool(workers)
    if workers is not None:
        raise InputError("On a cluster, Dask decides how many workers there are. Leave out --workers.")
    from arena.cluster.pool import ClusterPool

    return ClusterPool(cluster, entrants.league, lambda message: tell(note(message)))


def _announce(entrants: Entrants, past: Past, plan: Plan, bots: list[StoredBot], tell: Listener) -> None:
    if excluded := [bot.name for bot in bots if bot.excluded]:
        tell(note(f"Left out, for reasons given with the standings: {', '.join(excluded)}."))
    if entrants.roster is not None:
        for problem in match_roster(entrants.roster, bots).problems():
            tell(note(problem))
    if plan.sizes and entrants.league.seats not in ((), plan.sizes):
        tell(note(f"Too few bots are left for every table size. Playing at {', '.join(map(str, plan.sizes))} seats."))
    kept, played = (sum(table.games for table in tables) for tables in (plan.kept, past.played))
    if played:
        dropped = f", {played - kept:,} set aside" if played > kept else ""
        tell(note(f"{count(kept, 'game')} kept{dropped}, {sum(table.games for table in plan.to_play):,} to play."))


def _open_store(folder: Path, past: Past, settings: Settings, fresh: bool, tell: Listener) -> StoreWriter:
    if fresh and store_path(folder).exists():
        tell(note(f"The earlier results are now in {set_aside(folder)}."))
    if past.settings is None:
        create_store(folder, settings)
    return StoreWriter(folder)


def _play(
    pool: Pool, entrants: Entrants, plan: Plan, conditions: Conditions, store: StoreWriter, tell: Listener
) -> None:
    specs = {bot.name: bot for bot in entrants.bots}
    done = sum(table.games for table in plan.kept)
    total = done + sum(table.games for table in plan.to_play)
    tell(Progress("playing", done, total))
    jobs = (
        PlayTable([specs[name] for name in table.bots], table.first_game, table.lineups(), conditions)
        for table in plan.to_play
    )
    for position, result in pool.map(jobs):
        store.add_table(plan.to_play[position], result)
        done += len(result.games)
        tell(Progress("playing", done, total))


def _too_few(bots: list[StoredBot]) -> ArenaError:
    reasons = "\n".join(f"{bot.name} ({bot.excluded_kind}): {bot.excluded}" for bot in bots if bot.excluded)
    failure = HostError if any(bot.blame == "host" for bot in bots) else InputError
    return failure(f"Too few bots can play to fill a table. Fix these, or add others:\n{reasons}")
