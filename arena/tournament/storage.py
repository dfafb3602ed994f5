"""Write a run to its results folder: its settings, its versions with their sources, and then its games."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.progress import ProgressListener, progress_note
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.league.setup import Setup
from arena.referee.openings import only_bots_vary
from arena.results.ratings.cache import RatingSaver
from arena.results.store.folder import set_aside, store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings, PlayedTable, StoredBot, timestamp
from arena.results.store.writer import StoreWriter, create_store
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import LuckSetup
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.reuse_policy import RetryPolicy
from arena.tournament.workers.jobs import Conditions, PlayTable, Refusal
from arena.tournament.workers.pool import Pool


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
        earlier_folder = set_aside(folder)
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


def play_and_store(
    writer: StoreWriter,
    matchmaker: Matchmaker,
    pool: Pool,
    bots_by_version: Mapping[str, BotSpec],
    conditions: Conditions,
    luck: LuckSetup,
    listener: ProgressListener,
    deadline: RunDeadline,
) -> None:
    """Play the matchmaker's tables and store them, until it has finished or the time is up.

    `by_version` holds the bots. It may grow while the tables are played.
    """
    writer.add_luck_weights(luck.fitted)
    rating_saver = RatingSaver(writer, matchmaker.progress().done)
    retry_policy = RetryPolicy(conditions, bots_by_version, listener)
    if conditions.reuse and conditions.reuse.ranked:
        retry_policy.stop_sharing(StoreReader(writer.folder).versions_with_redeal())

    def job_for(table: Table) -> PlayTable:
        seated = [bots_by_version[version] for version in table.bots]
        weights = luck.weights(len(seated))
        return PlayTable(
            seated, table.first_game, table.lineups(), retry_policy.conditions, weights, table.paired_deals
        )

    def store_tables(played: Sequence[PlayedTable]) -> None:
        writer.add_tables(played, luck.model)
        rating_saver.count_games(sum(played_table.games for played_table, _ in played))
        for played_table in played:
            retry_policy.record_table(played_table)

    play_tables(matchmaker, pool, job_for, store_tables, listener, deadline)
    rating_saver.save()
