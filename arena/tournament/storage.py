"""Puts a run into its results folder: its settings, its versions with their sources, and then its games."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.progress import Listener, note
from arena.league.bots import cache
from arena.league.bots.spec import BotSpec
from arena.league.schedule.tables import Table
from arena.league.setup import Setup
from arena.results.ratings.ledger import Scorekeeper
from arena.results.store.folder import set_aside, store_path
from arena.results.store.records import PlayedTable, Settings, StoredBot, timestamp
from arena.results.store.writer import StoreWriter, create_store
from arena.tournament.deadline import Deadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import Luck
from arena.tournament.matchmakers.interface import Matchmaker
from arena.tournament.reuse_policy import Doubts
from arena.tournament.workers.jobs import Conditions, PlayTable, Refusal
from arena.tournament.workers.pool import Pool


def settings_for(name: str, league_format: str, setup: Setup, secret: int, sizes: tuple[int, ...]) -> Settings:
    game = setup.game
    return Settings(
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
    )


def stored_bot(bot: BotSpec, earlier: StoredBot | None, refusal: Refusal | None = None) -> StoredBot:
    """`earlier` is the same version, if it was stored before."""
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
    )
    return with_refusal(stored, refusal)


def with_refusal(bot: StoredBot, refusal: Refusal | None) -> StoredBot:
    if refusal is None:
        return replace(bot, excluded_kind=None, excluded=None, blame="bot")
    return replace(bot, excluded_kind=refusal.kind, excluded=refusal.detail, blame=refusal.blame)


def ensure_store(folder: Path, settings: Settings, fresh: bool, listener: Listener) -> Path | None:
    """Returns where the earlier results now are, if they were set aside."""
    earlier = None
    if fresh and store_path(folder).exists():
        earlier = set_aside(folder)
        listener(note(f"The earlier results are now in {earlier}."))
    if not store_path(folder).exists():
        create_store(folder, settings)
    return earlier


@contextmanager
def writing_to(folder: Path, bots: Sequence[BotSpec]) -> Iterator[StoreWriter]:
    """The bots' sources go in first, so that no version is ever stored without its own."""
    with closing(StoreWriter(folder)) as writer:
        senders = {bot.program.source: bot.name for bot in bots if bot.has_files}
        for digest in sorted(senders.keys() - writer.kept_sources()):
            pack = cache.load_pack(digest)
            try:
                writer.add_source(digest, pack)
            except HostError as error:
                raise HostError(
                    f"The source of {senders[digest]} ({len(pack) / MB:,.1f} MB) was not kept. {error}"
                ) from None
        yield writer


def play_into(
    writer: StoreWriter,
    matchmaker: Matchmaker,
    pool: Pool,
    by_version: Mapping[str, BotSpec],
    conditions: Conditions,
    luck: Luck,
    listener: Listener,
    deadline: Deadline,
) -> None:
    """`by_version` may grow while the tables are played."""
    writer.add_luck_weights(luck.fitted)
    scorekeeper = Scorekeeper(writer, matchmaker.progress().done)
    doubts = Doubts(conditions, by_version, listener)

    def job_for(table: Table) -> PlayTable:
        seated = [by_version[version] for version in table.bots]
        return PlayTable(seated, table.first_game, table.lineups(), doubts.conditions, luck.weights(len(seated)))

    def store(played: Sequence[PlayedTable]) -> None:
        writer.add_tables(played, luck.model)
        scorekeeper.note_games(sum(table.games for table, _ in played))
        for table in played:
            doubts.hear(table)

    play_tables(matchmaker, pool, job_for, store, listener, deadline)
    scorekeeper.save()
