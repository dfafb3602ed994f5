"""The start of a ladder's run: its store, its settings and its benchmarks."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.common.text import count
from arena.league.bots.spec import BotSpec
from arena.league.model import LADDER
from arena.results.store.amendment import Amendment
from arena.results.store.reader import StoreReader
from arena.results.store.records import Settings, StoredBot
from arena.results.store.writer import StoreWriter
from arena.tournament.admission import admit, cautions, note_on_left_out, require_toolchain
from arena.tournament.previous_run import START_AGAIN
from arena.tournament.resume import Resumed
from arena.tournament.storage import ensure_store, stored_bot, with_refusal, writing_to
from arena.tournament.workers.jobs import Conditions
from arena.tournament.workers.pool import Pool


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


def enter_benchmarks(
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
