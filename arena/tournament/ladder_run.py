"""Runs a ladder, until it rests or the time is up."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.common.errors import InputError
from arena.common.progress import Listener, ignore, note
from arena.common.system.programs import as_typed
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.model import LADDER
from arena.results.store.amendment import Amendment
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import Settings, StoredBot
from arena.results.store.writer import StoreWriter
from arena.tournament.admission import admit, cautions, conditions_for, has_sandbox, note_on_left_out, require_toolchain
from arena.tournament.deadline import Deadline
from arena.tournament.ladder_field import LadderField
from arena.tournament.luck import bring_luck_up_to_date, prepare_luck
from arena.tournament.matchmakers.ladder import Ladder
from arena.tournament.previous_run import START_AGAIN
from arena.tournament.resume import Resumed
from arena.tournament.reuse_policy import reuse_for
from arena.tournament.storage import ensure_store, play_into, stored_bot, with_refusal, writing_to
from arena.tournament.workers.jobs import Conditions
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
        admitted = _enter_benchmarks(folder, pool, resumed, conditions, update, listener, until)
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


def ensure_ladder(folder: Path, settings: Settings, fresh: bool, listener: Listener) -> None:
    """A ladder that starts again keeps the versions that were submitted to it: no league file lists them."""
    if (earlier := ensure_store(folder, settings, fresh, listener)) is None:
        return
    try:
        old = StoreReader(earlier).snapshot()
        entered = old.bots() if old.settings.format == LADDER else []
        versions = [bot for bot in old.versions() if bot.submitted and bot in entered]
        sources = {bot.program.source: old.source(bot) for bot in versions if bot.program and bot.source_kept}
    except InputError as damage:
        listener(note(f"Their versions could not be taken over, so submit them again. {damage}"))
        return
    with closing(StoreWriter(folder)) as writer:
        for digest, pack in sources.items():
            writer.add_source(digest, pack)
        with writer.amending() as ladder:
            for bot in versions:
                ladder.enter(with_refusal(bot, None))
    if versions:
        listener(note(f"The ladder starts again with its {count(len(versions), 'submitted version')}."))


def _enter_benchmarks(
    folder: Path,
    pool: Pool,
    resumed: Resumed,
    conditions: Conditions,
    update: bool,
    listener: Listener,
    until: float | None,
) -> dict[str, BotSpec]:
    """Returns those that were admitted just now, by version. `update` also gives benched versions another try."""
    entrants, past = resumed.entrants, resumed.past
    bots, verdicts = {bot.version: bot for bot in entrants.bots}, dict(resumed.verdicts)
    newcomers = [bot for bot in entrants.bots if bot.version not in verdicts]
    for _, admission in admit(pool, newcomers, conditions, listener, until, past.programs):
        require_toolchain(admission.bot, admission.refusal)
        bots[admission.bot.version], verdicts[admission.bot.version] = admission.bot, admission.refusal
    stored = [stored_bot(bot, past.versions.get(version), verdicts[version]) for version, bot in bots.items()]
    with writing_to(folder, list(bots.values())) as writer, writer.amending() as ladder:
        _require_free_names(stored, ladder, entrants.league.where("bots"))
        for old in ladder.entered:
            if not old.submitted:
                ladder.withdraw(old)
            elif update:
                ladder.enter(with_refusal(old, None))
        for bot in stored:
            ladder.enter(bot)
        sizes = entrants.sizes(ladder.playing)
        if not update and past.played:
            _require_same_sizes(folder, ladder.settings, entrants.league.setup.seats)
        ladder.settings = replace(entrants.settings(past.secret, sizes), luck_left_in=ladder.settings.luck_left_in)
    for message in cautions(bot for bot in stored if not bot.excluded):
        listener(note(message))
    if left_out := note_on_left_out(stored):
        listener(note(left_out))
    return {bot.version: bots[bot.version] for bot in newcomers if not verdicts[bot.version]}


def _require_free_names(benchmarks: Sequence[StoredBot], ladder: Amendment, where: str) -> None:
    submitted = {bot.name for bot in ladder.entered if bot.submitted}
    if taken := submitted.intersection(bot.name for bot in benchmarks):
        raise InputError(
            f"{where}A submitted version is already called '{min(taken)}'. Give the league's bot another `name`, or "
            "retire that version."
        )


def _require_same_sizes(folder: Path, before: Settings, wanted: tuple[int, ...]) -> None:
    """Not a size that only stood in while the field was too small."""
    for size in before.seats:
        if size in before.wanted_seats and size not in wanted:
            raise InputError(
                f"The ladder in {folder} has played at tables of {size}, which `seats` no longer lists.\n"
                f"`--update` sets those games aside and goes on; {START_AGAIN}"
            )
