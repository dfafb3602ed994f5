"""Write a run to its results folder: its settings, its versions with their sources, and then its games."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.progress import ProgressListener, progress_note
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec
from arena.league.setup import Setup
from arena.referee.openings import only_bots_vary
from arena.results.store.folder import move_to_previous_folder, store_path
from arena.results.store.records import LeagueSettings, StoredBot, timestamp
from arena.results.store.writer import StoreWriter, create_store
from arena.tournament.workers.jobs import Refusal


def settings_for(name: str, league_format: str, setup: Setup, secret: int, sizes: tuple[int, ...]) -> LeagueSettings:
    """Return the settings to store for a run that has no league file. A league adds its own values to these."""
    game = setup.game
    return LeagueSettings(
        name=name,
        game=game.name if game.source is None else game.load().name,
        game_file=None if game.source is None else game.name,
        game_version=game.version,
        rules=dict(game.rules),
        limits=setup.limits,
        seed=str(secret),
        seats=sizes,
        games_per_bot=0,
        format=league_format,
        allow_read=setup.allow_read,
        roster=None,
        grading=None,
        wanted_seats=setup.seats,
        sandbox=setup.sandbox,
        dependencies=setup.dependencies,
        openings=game.openings,
        only_bots_vary=only_bots_vary(game.load()),
    )


def to_stored_bot(bot: BotSpec, earlier: StoredBot | None, refusal: Refusal | None = None) -> StoredBot:
    """Return the record to store for a bot. `earlier` is the record of the same version, if it was stored before."""
    stored = StoredBot(
        version=bot.version,
        fingerprint=bot.fingerprint,
        name=bot.name,
        author=bot.author,
        receipt=bot.receipt,
        language=bot.program.recipe.language,
        origin=bot.origin,
        staff=bot.staff,
        named_by=bot.named_by,
        program=bot.program,
        commands_from_league=bot.commands_from_league,
        source_kept=bot.has_files,
        added=earlier.added if earlier else timestamp(),
        likeness_holds_grade=earlier.likeness_holds_grade if earlier else True,
    )
    return with_refusal(stored, refusal)


def with_refusal(bot: StoredBot, refusal: Refusal | None) -> StoredBot:
    """Return a copy of the record that is excluded for this reason, or is not excluded if `refusal` is None."""
    if refusal is None:
        return replace(bot, excluded_kind=None, excluded=None, blame="bot")
    return replace(bot, excluded_kind=refusal.kind, excluded=refusal.detail, blame=refusal.blame)


def ensure_store(folder: Path, settings: LeagueSettings, fresh: bool, listener: ProgressListener) -> Path | None:
    """Create the store if it does not exist. With `fresh`, first move any earlier results aside.

    Return the folder that the earlier results were moved to, or None if nothing was moved.
    """
    earlier_folder = None
    if fresh and store_path(folder).exists():
        earlier_folder = move_to_previous_folder(folder)
        listener(progress_note(f"The earlier results are now in {earlier_folder}."))
    if not store_path(folder).exists():
        create_store(folder, settings)
    return earlier_folder


@contextmanager
def open_writer(folder: Path, bots: Sequence[BotSpec]) -> Iterator[StoreWriter]:
    """Open a writer on the store, and add the bots' sources first, so that no version is stored without its source."""
    with closing(StoreWriter(folder)) as writer:
        name_by_source = {bot.program.source: bot.name for bot in bots if bot.has_files}
        for digest in sorted(name_by_source.keys() - writer.stored_source_hashes()):
            pack = cache.load_pack(digest)
            try:
                writer.add_source(digest, pack)
            except HostError as error:
                raise HostError(
                    f"The source of {name_by_source[digest]} ({len(pack) / MB:,.1f} MB) was not kept. {error}"
                ) from None
        yield writer
