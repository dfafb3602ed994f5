"""Runs a ladder, until it rests or the time is up."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.common.progress import Listener, ignore, note
from arena.common.system.programs import as_typed
from arena.results.store.database import PLAYED
from arena.results.store.writer import StoreWriter
from arena.tournament.admission import conditions_for, has_sandbox
from arena.tournament.deadline import Deadline
from arena.tournament.ladder_entry import ensure_ladder, enter_benchmarks
from arena.tournament.ladder_field import LadderField
from arena.tournament.luck import bring_luck_up_to_date, prepare_luck
from arena.tournament.matchmakers.ladder import Ladder
from arena.tournament.resume import Resumed
from arena.tournament.reuse_policy import reuse_for
from arena.tournament.storage import play_into
from arena.tournament.workers.pool import OutOfTime, Pool

_SECONDS_BETWEEN_LOOKS = 0.25


def run_ladder(
    folder: Path,
    pool: Pool,
    resumed: Resumed,
    listener: Listener,
    deadline: Deadline,
    *,
    fresh: bool,
    update: bool,
    watch: bool,
) -> None:
    """With `watch`, a ladder that rests waits for the next version."""
    entrants, secret, until = resumed.entrants, resumed.past.secret, deadline.with_grace
    setup = entrants.league.setup
    advise = ignore if entrants.league.served else listener  # A server goes on by itself.
    ensure_ladder(folder, entrants.settings(secret, ()), fresh, listener)  # First, so that versions can be submitted.
    try:
        sandbox = has_sandbox(pool, setup.sandbox, trusted=False, listener=listener, until=until)
        conditions = conditions_for(setup, secret, sandbox, reuse_for(setup, ranked=True))
        admitted = enter_benchmarks(folder, pool, resumed, conditions, update, listener, until)
        with closing(StoreWriter(folder)) as writer:
            field = LadderField(writer, pool, entrants, conditions, listener, until)
            field.bots |= admitted
            field.take_in(may_bench_any=update)
            while True:
                store = field.take_in()
                field.sizes = store.settings.seats
                luck = prepare_luck(setup, field.sizes, store.luck_weights(), listener, until)
                with writer.amending() as amendment:
                    amendment.settings = replace(amendment.settings, luck_left_in=luck.left_in)
                bring_luck_up_to_date(writer, luck, setup.game, pool, listener, until)
                ladder = Ladder(field, field.first_round(), sum(table.games for table in store.tables(PLAYED)))
                play_into(writer, ladder, pool, field.bots, conditions, luck, listener, deadline)
                if not ladder.finished or field.stored_sizes() != field.sizes:
                    if deadline.has_passed:
                        raise OutOfTime
                    continue
                advise(note(_at_rest(folder, has_tables=bool(field.sizes), watch=watch)))
                if not (watch and _wait_for_a_change(field, deadline)):
                    return
    except OutOfTime:
        again = f"Run it again{' without --fresh' if fresh else ''} to go on."
        advise(note(f"The time is up before the ladder has settled. {again}"))


def _wait_for_a_change(field: LadderField, deadline: Deadline) -> bool:
    while not field.has_changed():
        if deadline.has_passed:
            return False
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return True


def _at_rest(folder: Path, has_tables: bool, watch: bool) -> str:
    state = "The ladder rests: every pair is settled." if has_tables else "The ladder has too few versions for a table."
    command = f"`arena submit BOT --to {as_typed(folder)}`"
    return f"{state} Waiting for {command}; Ctrl-C stops." if watch else f"{state} {command} adds a version."
