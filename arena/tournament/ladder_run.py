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
from arena.tournament.admission import admit, cautions, note_on_left_out, require_toolchain
from arena.tournament.deadline import Deadline
from arena.tournament.ladder_field import LadderField
from arena.tournament.matchmakers.ladder import Ladder
from arena.tournament.previous_run import START_AGAIN
from arena.tournament.run import Run
from arena.tournament.storage import ensure_store, stored_bot, with_refusal, writing_to
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import OutOfTime

_SECONDS_BETWEEN_LOOKS = 0.25


def run_ladder(run: Run) -> None:
    """With the option `watch`, a ladder that rests waits for the next version."""
    entrants, options, listener = run.resumed.entrants, run.options, run.listener
    advise = ignore if entrants.league.served else listener  # A server goes on by itself.
    # This comes first, so that versions can be submitted while the benchmarks are built.
    ensure_ladder(run.folder, entrants.settings(run.resumed.past.secret, ()), options.fresh, listener)
    try:
        conditions = run.prepare_conditions(trusted=False)
        admitted = _enter_benchmarks(run, conditions)
        with closing(StoreWriter(run.folder)) as writer:
            field = LadderField(writer, run.pool, entrants, conditions, listener, run.until)
            field.bots |= admitted
            field.take_in(may_bench_any=options.update)
            while True:
                store = field.take_in()
                field.sizes = store.settings.seats
                luck = run.prepare_luck(field.sizes, store.luck_weights())
                with writer.amending() as amendment:
                    amendment.settings = replace(amendment.settings, luck_left_in=luck.left_in)
                run.measure_missing_luck(writer, luck)
                ladder = Ladder(field, field.first_round(), sum(table.games for table in store.tables(PLAYED)))
                run.play(writer, ladder, field.bots, conditions, luck)
                if not ladder.finished or field.stored_sizes() != field.sizes:
                    if run.deadline.has_passed:
                        raise OutOfTime
                    continue
                advise(note(_at_rest(run.folder, has_tables=bool(field.sizes), watch=options.watch)))
                if not (options.watch and _wait_for_a_change(field, run.deadline)):
                    return
    except OutOfTime:
        advise(note(f"The time is up before the ladder has settled. {run.advice_to_go_on()}"))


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


def _enter_benchmarks(run: Run, conditions: Conditions) -> dict[str, BotSpec]:
    """Returns those that were admitted just now, by version. `update` also gives benched versions another try."""
    entrants, past, update = run.resumed.entrants, run.resumed.past, run.options.update
    bots, verdicts = {bot.version: bot for bot in entrants.bots}, dict(run.resumed.verdicts)
    newcomers = [bot for bot in entrants.bots if bot.version not in verdicts]
    for _, admission in admit(run.pool, newcomers, conditions, run.listener, run.until, past.programs):
        require_toolchain(admission.bot, admission.refusal)
        bots[admission.bot.version], verdicts[admission.bot.version] = admission.bot, admission.refusal
    stored = [stored_bot(bot, past.versions.get(version), verdicts[version]) for version, bot in bots.items()]
    with writing_to(run.folder, list(bots.values())) as writer, writer.amending() as ladder:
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
            _require_same_sizes(run.folder, ladder.settings, entrants.league.setup.seats)
        ladder.settings = replace(entrants.settings(past.secret, sizes), luck_left_in=ladder.settings.luck_left_in)
    for message in cautions(bot for bot in stored if not bot.excluded):
        run.listener(note(message))
    if left_out := note_on_left_out(stored):
        run.listener(note(left_out))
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
