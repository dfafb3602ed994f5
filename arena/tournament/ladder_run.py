"""Run a ladder until the time is up, or until it *rests*, which means that it has no more games to play.

A ladder has two kinds of bot: those that its league file lists, and versions that were submitted to it.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress, progress_note
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count
from arena.league.bots.spec import BotSpec
from arena.league.model import LADDER
from arena.results.store.amendment import Amendment
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings, StoredBot
from arena.results.store.writer import StoreWriter
from arena.tournament.admission import admit, note_on_left_out, recipe_warnings, require_toolchain
from arena.tournament.deadline import RunDeadline
from arena.tournament.ladder_field import LadderField
from arena.tournament.matchmakers.ladder import Ladder
from arena.tournament.previous_run import START_AGAIN_ADVICE
from arena.tournament.run import Run
from arena.tournament.storage import ensure_store, open_writer, to_stored_bot, with_refusal
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import OutOfTimeError

_POLL_INTERVAL_SECONDS = 0.25


def run_ladder(run: Run) -> None:
    """Play the ladder. With the option `watch`, wait for the next version whenever the ladder rests."""
    entrants = run.resumed.entrants
    options = run.options
    listener = run.listener
    # A server continues by itself, so it needs no advice.
    advise = ignore_progress if entrants.league.served else listener
    # This comes first, so that versions can be submitted while the listed bots are built.
    ensure_ladder(run.folder, entrants.settings(run.resumed.previous_run.secret, ()), options.fresh, listener)
    try:
        conditions = run.prepare_conditions(trusted=False)
        admitted = _enter_listed_bots(run, conditions)
        with closing(StoreWriter(run.folder)) as writer:
            field = LadderField(writer, run, conditions)
            field.bots |= admitted
            field.admit_latest()
            run.pool.share_time()
            while True:
                store = field.update_sizes()
                field.sizes = store.settings.seats
                luck = run.prepare_luck(field.sizes, store.luck_weights())
                with writer.amend_ladder() as amendment:
                    amendment.settings = replace(amendment.settings, luck_left_in=luck.left_in)
                run.measure_missing_luck(writer, luck)
                games_before = sum(table.games for table in store.tables(PLAYED))
                ladder = Ladder(field, field.first_round(), games_before, run.pool)
                run.play(writer, ladder, field.bots, conditions, luck)
                if not ladder.finished or field.stored_sizes() != field.sizes:
                    if run.deadline.has_passed:
                        raise OutOfTimeError
                    continue
                advise(progress_note(_resting_message(run.folder, has_tables=bool(field.sizes), watch=options.watch)))
                if not (options.watch and _wait_for_a_change(field, run.deadline)):
                    return
    except OutOfTimeError:
        advise(progress_note(f"The time is up before the ladder has settled. {run.advice_to_continue()}"))


def _wait_for_a_change(field: LadderField, deadline: RunDeadline) -> bool:
    """Wait until the ladder's versions change. Return False if the deadline passes first."""
    while not field.has_changed():
        if deadline.has_passed:
            return False
        time.sleep(_POLL_INTERVAL_SECONDS)
    return True


def _resting_message(folder: Path, has_tables: bool, watch: bool) -> str:
    state = (
        "Every pair is settled, so the ladder needs no more games."
        if has_tables
        else "The ladder has too few versions for a table."
    )
    command = f"`arena submit BOT --to {quote_for_shell(folder)}`"
    return f"{state} Waiting for {command}; Ctrl-C stops." if watch else f"{state} {command} adds a version."


def ensure_ladder(folder: Path, settings: LeagueSettings, fresh: bool, listener: ProgressListener) -> None:
    """Create the ladder's store if it does not exist. With `fresh`, move the earlier results aside first.

    A ladder that starts again keeps the versions that were submitted to it, because no league file lists them.
    """
    earlier_folder = ensure_store(folder, settings, fresh, listener)
    if earlier_folder is None:
        return
    try:
        old_store = StoreReader(earlier_folder).snapshot()
        entered = old_store.bots() if old_store.settings.format == LADDER else []
        versions = [bot for bot in old_store.versions() if bot.submitted and bot in entered]
        sources = {bot.program.source: old_store.source(bot) for bot in versions if bot.program and bot.source_kept}
    except InputError as error:
        listener(progress_note(f"Their versions could not be taken over, so submit them again. {error}"))
        return
    with closing(StoreWriter(folder)) as writer:
        for digest, pack in sources.items():
            writer.add_source(digest, pack)
        with writer.amend_ladder() as ladder:
            for bot in versions:
                ladder.enter(with_refusal(bot, None))
    if versions:
        listener(progress_note(f"The ladder starts again with its {format_count(len(versions), 'submitted version')}."))


def _enter_listed_bots(run: Run, conditions: Conditions) -> dict[str, BotSpec]:
    """Admit the league file's bots and enter them in the store. Return those that were newly admitted, by version.

    The option `update` also gives benched versions another try. A server always uses that option, so there a submitted
    version that was benched for its own faults stays benched.
    """
    entrants = run.resumed.entrants
    previous_run = run.resumed.previous_run
    update = run.options.update
    bots = {bot.version: bot for bot in entrants.bots}
    refusals = dict(run.resumed.known_refusals)
    newcomers = [bot for bot in entrants.bots if bot.version not in refusals]
    for _, admission in admit(run.pool, newcomers, conditions, run.listener, run.until, previous_run.programs):
        require_toolchain(admission.bot, admission.refusal)
        bots[admission.bot.version] = admission.bot
        refusals[admission.bot.version] = admission.refusal
    stored = [
        to_stored_bot(bot, previous_run.versions.get(version), refusals[version]) for version, bot in bots.items()
    ]
    with open_writer(run.folder, list(bots.values())) as writer, writer.amend_ladder() as ladder:
        _require_free_names(stored, ladder, entrants.league.location_of("bots"))
        for entered_bot in ladder.entered:
            if not entered_bot.submitted:
                ladder.withdraw(entered_bot)
            elif update and not (entrants.league.served and entered_bot.fails_by_own_fault):
                ladder.enter(with_refusal(entered_bot, None))
        for bot in stored:
            ladder.enter(bot)
        sizes = entrants.sizes(ladder.playing)
        if not update and previous_run.played:
            _require_same_sizes(run.folder, ladder.settings, entrants.league.setup.seats)
        ladder.settings = replace(
            entrants.settings(previous_run.secret, sizes), luck_left_in=ladder.settings.luck_left_in
        )
    for message in recipe_warnings(bot for bot in stored if not bot.excluded):
        run.listener(progress_note(message))
    if left_out := note_on_left_out(stored):
        run.listener(progress_note(left_out))
    return {bot.version: bots[bot.version] for bot in newcomers if not refusals[bot.version]}


def _require_free_names(benchmarks: Sequence[StoredBot], ladder: Amendment, where: str) -> None:
    submitted = {bot.name for bot in ladder.entered if bot.submitted}
    if taken := submitted.intersection(bot.name for bot in benchmarks):
        raise InputError(
            f"{where}A submitted version is already called '{min(taken)}'. Give the league's bot another `name`, or "
            "retire that version."
        )


def _require_same_sizes(folder: Path, stored_settings: LeagueSettings, wanted_sizes: tuple[int, ...]) -> None:
    """Raise InputError if the league no longer lists a table size that the ladder has played at.

    A size that was used only because there were too few versions for the listed sizes does not matter.
    """
    for size in stored_settings.seats:
        if size in stored_settings.wanted_seats and size not in wanted_sizes:
            raise InputError(
                f"The ladder in {folder} has played at tables of {size}, which `seats` no longer lists.\n`--update` "
                f"sets those games aside and continues; {START_AGAIN_ADVICE}"
            )
