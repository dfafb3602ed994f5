"""Write to a store.

Each change is one transaction, so an interrupted run never leaves part of a table.
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena import __version__
from arena.common.limits import MB
from arena.common.system.files import rename, write_error
from arena.league.schedule.tables import Table
from arena.referee.results import GameResult, ProcessHistory, TableResult
from arena.results.store import checksums as parts
from arena.results.store import schema
from arena.results.store.amendment import Amendment
from arena.results.store.checksums import CheckedRows, verify_store
from arena.results.store.contents import StoreContents, read_catalogue, read_contents, read_history, read_league
from arena.results.store.database import APPLICATION_ID, FORMAT_VERSION, PLANNED, PLAYED, connect, read_format_version
from arena.results.store.errors import translate_store_errors
from arena.results.store.folder import store_path
from arena.results.store.format1_check import check_format1_store
from arena.results.store.format1_migration import migrate_from_format_1
from arena.results.store.format2_migration import migrate_from_format_2
from arena.results.store.grade_history import HistoryEntry, observe_league
from arena.results.store.indexes import drop_planned_tables, index_played_tables, set_tables_aside
from arena.results.store.journal import end_journal, start_journal
from arena.results.store.logs import log_rows
from arena.results.store.records import FittedWeights, LeagueSettings, PlayedTable, StoredBot, timestamp

_MAX_BYTES_TO_COMPRESS = 16 * MB
"""A larger source is mostly a model's weights, which take seconds to compress and hardly shrink."""


def create_store(folder: Path, settings: LeagueSettings) -> None:
    path = store_path(folder)
    draft = path.with_suffix(".draft")
    try:
        draft.unlink(missing_ok=True)
        for file in (draft, path):
            for suffix in ("wal", "shm", "journal"):
                Path(f"{file}-{suffix}").unlink(missing_ok=True)
        draft.touch(mode=0o600)  # It holds the secret seed.
        with translate_store_errors(path), closing(sqlite3.connect(draft, isolation_level=None)) as database:
            database.executescript(
                f"""PRAGMA synchronous = NORMAL; BEGIN;
                    PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"""
            )
            for statement in (*schema.TABLES_BY_FORMAT[FORMAT_VERSION], *schema.DERIVED.values()):
                database.execute(statement)
            CheckedRows(database).insert(parts.LEAGUE, [schema.LeagueRow(_json(settings), 1)])
            database.execute("COMMIT")
            start_journal(database, path)
        rename(draft, path)
    except OSError as error:
        raise write_error(path, error) from None


class _CountingRules(NamedTuple):
    """This caches the bots' row ids and the table sizes that count, for as long as the token stays the same."""

    change_token: int
    playing: set[int]
    sizes: tuple[int, ...]

    def counts(self, seated: Sequence[int]) -> bool:
        return self.playing.issuperset(seated) and len(seated) in self.sizes


class StoreWriter:
    """A store writer keeps a store open for writing.

    A store of an earlier format is checked when it is opened, and is then migrated to the current format.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, store_path(folder)
        self._row_ids: dict[str, int] = {}
        self._counting_rules: _CountingRules | None = None
        with translate_store_errors(self._path), ExitStack() as on_failure:
            self._database = on_failure.enter_context(closing(connect(self._path, writing=True)))
            original_rows = CheckedRows(self._database)
            if original_rows.format < FORMAT_VERSION:
                verify_store(original_rows)
            if original_rows.format == 1:
                check_format1_store(original_rows, read_contents(original_rows))
            start_journal(self._database, self._path)
            if original_rows.format < FORMAT_VERSION:
                with self._transaction() as database:  # Another process may have migrated the store meanwhile.
                    if read_format_version(database) == 1:
                        migrate_from_format_1(database)
                    if read_format_version(database) == 2:
                        migrate_from_format_2(database, folder)
            self._rows = CheckedRows(self._database)
            on_failure.pop_all()

    def close(self) -> None:
        with translate_store_errors(self._path), closing(self._database):
            end_journal(self._database)

    def stored_source_hashes(self) -> set[str]:
        with self._transaction() as database:
            return {digest for (digest,) in database.execute("SELECT hash FROM sources")}

    def add_source(self, digest: str, pack: bytes) -> None:
        data = zlib.compress(pack, 6 if len(pack) <= _MAX_BYTES_TO_COMPRESS else 0)
        with self._transaction():
            self._rows.insert(parts.SOURCES, [schema.SourceRow(self._next_id("sources"), digest, data)])

    def set_league(
        self, settings: LeagueSettings, bots: Sequence[StoredBot], kept: Sequence[Table], planned: Sequence[Table]
    ) -> None:
        """Make these the league's settings, bots and tables.

        Played tables that are not in `kept` are set aside: they stay in the store, but do not count.
        """
        with self._transaction() as database:
            before = read_contents(self._rows)
            self._counting_rules = None
            self._enter_bots(bots, before)
            set_tables_aside(self._rows, before.played.keys() - {table.first_game for table in kept})
            drop_planned_tables(self._rows)
            database.execute("UPDATE league SET settings = ?", [_json(settings)])
            self._rows.recompute_checksums(parts.LEAGUE)
            self._rows.recompute_checksums(parts.BOTS)
            self._insert_planned(planned)
            self._insert_history(observe_league(settings, bots, read_history(self._rows)))

    def add_history(self, entries: Sequence[HistoryEntry]) -> None:
        with self._durable_transaction():
            self._insert_history(entries)

    def add_similarity(self, digest: str, data: bytes) -> None:
        with self._transaction():
            row = schema.SimilarityRow(self._next_id("similarity"), digest, zlib.compress(data))
            self._rows.insert(parts.SIMILARITY, [row])

    @contextmanager
    def amend_ladder(self) -> Iterator[Amendment]:
        """Yield an amendment to change a ladder's versions or settings, and write it when the block ends."""
        with self._durable_transaction():
            amendment = Amendment(self._rows)
            yield amendment
            self._row_ids = amendment.write()
            self._counting_rules = None

    def versions_change_token(self) -> int:
        """Return a number that changes whenever any process enters, changes or withdraws a version."""
        with translate_store_errors(self._path):
            return self._rows.change_token(parts.BOTS)

    def set_planned_tables(self, tables: Sequence[Table]) -> None:
        """Replace the tables that are still to be played."""
        with self._transaction():
            self._row_ids = dict(read_catalogue(self._rows).row_ids)
            drop_planned_tables(self._rows)
            self._insert_planned(tables)

    def add_tables(self, played: Sequence[PlayedTable], luck_model: int = 0) -> None:
        """Store all these played tables, or none of them. They need not have been planned."""
        rows = self._rows
        with self._transaction():
            new_rows: dict[parts.StorePart[Any], list[Any]] = defaultdict(list)
            for table, result in played:
                for part, part_rows in _rows_of_table(table, result, self._seated_row_ids(table), luck_model):
                    new_rows[part] += part_rows
            tables = new_rows[parts.TABLES]
            index_played_tables(rows, tables, new_rows.pop(parts.FORFEITS))
            for part, part_rows in new_rows.items():
                rows.insert(part, part_rows)
            # A ladder may have changed while a table was being played.
            rules = self._current_counting_rules()
            dropped = {table.first_game for table, _ in played if not rules.counts(self._seated_row_ids(table))}
            counted = [row for row in tables if row.id not in dropped]
            rows.remove_ids(parts.SCHEDULE, [row.id for row in counted])
            rows.insert(parts.SCHEDULE, counted)
            set_tables_aside(rows, dropped)
            self._reserve_game_ids([table for table, _ in played])

    def add_luck(self, table: Table, luck: Sequence[list[float]], model: int) -> None:
        """Add luck to a table that was stored without it, and clear the tallies and ratings, which that makes stale."""
        with self._transaction():
            self._rows.insert(parts.LUCK, _luck_rows(table, luck, model))
            self._clear(parts.TALLIES, parts.RATINGS)

    def add_luck_weights(self, fitted: Sequence[FittedWeights]) -> None:
        """Store the weights that the store does not hold yet."""
        with self._transaction():
            stored = {row[1:] for row in self._rows.read(parts.LUCK_WEIGHTS)}
            for weights in fitted:
                if weights not in stored:
                    self._rows.insert(
                        parts.LUCK_WEIGHTS, [schema.LuckWeightsRow(self._next_id("luck_weights"), *weights)]
                    )

    def save_ratings(self, ratings: bytes, new_tally: bytes | None, clear_tallies: bool) -> None:
        with self._transaction():
            if clear_tallies:
                self._clear(parts.TALLIES)
            self._clear(parts.RATINGS)
            self._rows.insert(parts.RATINGS, [schema.DerivedRow(1, ratings)])
            if new_tally is not None:
                self._rows.insert(parts.TALLIES, [schema.DerivedRow(self._next_id("tallies"), new_tally)])

    def _insert_planned(self, tables: Sequence[Table]) -> None:
        planned = [
            schema.TableRow(
                table.first_game, _json(self._seated_row_ids(table)), table.rotations, PLANNED, None, None, None
            )
            for table in tables
        ]
        self._rows.insert(parts.SCHEDULE, planned)
        self._reserve_game_ids(tables)

    def _reserve_game_ids(self, tables: Sequence[Table]) -> None:
        """Raise the id of the next game above the games of these tables."""
        next_game = max((table.game_ids.stop for table in tables), default=0)
        if self._database.execute("SELECT 1 FROM league WHERE next_game >= ?", [next_game]).fetchone() is None:
            read_league(self._rows)  # This verifies the row, so that the new checksum cannot hide damage.
            self._database.execute("UPDATE league SET next_game = ?", [next_game])
            self._rows.recompute_checksums(parts.LEAGUE)

    def _insert_history(self, entries: Sequence[HistoryEntry]) -> None:
        numbered = enumerate(entries, self._next_id("grading_history"))
        rows = [schema.HistoryRow(number, _json(entry)) for number, entry in numbered]
        self._rows.insert(parts.GRADING_HISTORY, rows)

    def _clear(self, *derived: parts.StorePart[schema.DerivedRow]) -> None:
        for part in derived:
            self._database.execute(f"DROP TABLE IF EXISTS {part.name}")
            self._database.execute(schema.DERIVED[part.name])
            self._rows.recompute_checksums(part)

    def _enter_bots(self, bots: Sequence[StoredBot], before: StoreContents) -> None:
        self._row_ids = dict(before.row_ids)
        # Format 1 stored no date and no program. Such a version gets its program when its files are seen again.
        found_again = {bot.fingerprint: bot for bot in bots if bot.added is None and not bot.excluded}
        self._database.execute("UPDATE bots SET current = 0")
        for row_id, earlier in before.bots.items():
            if earlier.program is None and (same_files := found_again.get(earlier.fingerprint)):
                completed = replace(earlier, program=same_files.program, source_kept=same_files.source_kept)
                self._database.execute("UPDATE bots SET details = ? WHERE id = ?", [_json(completed), row_id])
        for bot in bots:
            row_id = self._row_ids.setdefault(bot.version, len(self._row_ids) + 1)
            self._database.execute("REPLACE INTO bots VALUES (?, ?, 1, ?)", [row_id, bot.name, _json(bot)])

    def _current_counting_rules(self) -> _CountingRules:
        change_token = self.versions_change_token()
        if self._counting_rules is None or self._counting_rules.change_token != change_token:
            _, settings = read_league(self._rows)
            self._counting_rules = _CountingRules(change_token, read_catalogue(self._rows).playing, settings.seats)
        return self._counting_rules

    def _seated_row_ids(self, table: Table) -> list[int]:
        return [self._row_ids[version] for version in table.bots]

    def _next_id(self, sql_table: str) -> int:
        return int(self._database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {sql_table}").fetchone()[0])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with translate_store_errors(self._path), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database

    @contextmanager
    def _durable_transaction(self) -> Iterator[None]:
        """Sync the change to the disk at once because, unlike a lost table, it cannot be played again."""
        with translate_store_errors(self._path):
            (previous_mode,) = self._database.execute("PRAGMA synchronous").fetchone()
            self._database.execute("PRAGMA synchronous = FULL")
        with self._transaction():
            yield
        self._database.execute(f"PRAGMA synchronous = {previous_mode}")


@contextmanager
def amend_ladder(folder: Path) -> Iterator[Amendment]:
    """Open the store, yield an amendment to its ladder, and close it. This suits a caller that writes nothing else."""
    with closing(StoreWriter(folder)) as writer, writer.amend_ladder() as ladder:
        yield ladder


def _rows_of_table(
    table: Table, result: TableResult, seated: Sequence[int], luck_model: int
) -> Iterator[tuple[parts.StorePart[Any], Sequence[Any]]]:
    """Yield each part in which a played table is stored, with the table's rows in it."""
    table_id, games = table.first_game, result.games
    table_row = schema.TableRow(
        id=table_id,
        bots=_json(seated),
        rotations=table.rotations,
        state=PLAYED,
        finished=timestamp(),
        arena=__version__,
        protections=_json(result.protections),
    )
    # A row is hashed as it will be read, and SQLite turns an integer in these columns into a float.
    timings = [
        schema.TimingRow(table_id, bot, timing.moves, float(timing.seconds), float(timing.slowest), timing.peak_memory)
        for bot, timing in zip(seated, result.timings, strict=True)
    ]
    forfeits = [
        schema.ForfeitRow(seated[game.lineup[fault.player]], game.id) for game in games for fault in game.faults
    ]
    yield parts.TABLES, [table_row]
    yield parts.RECORDINGS, [schema.RecordingRow(table_id, result.recording)]
    yield parts.GAMES, [_game_row(game, table_id, seated) for game in games]
    yield parts.LUCK, _luck_rows(table, [game.luck for game in games], luck_model)
    logs = [rows for game in games for rows in log_rows(game, seated)]
    yield parts.LOGS, [text for text, _ in logs]
    yield parts.LOG_MOVES, [moves for _, moves in logs]
    yield parts.TIMINGS, timings
    yield parts.FORFEITS, forfeits
    if any(any(game.banks) for game in games):
        banks = msgspec.json.encode([game.banks for game in games])
        yield parts.BANKS, [schema.BankRow(table_id, zlib.compress(banks))]
    if any(history != ProcessHistory() for history in result.histories):
        yield parts.PROCESSES, [schema.ProcessRow(table_id, _json(result.histories))]
    if result.worker:
        yield parts.WORKERS, [schema.WorkerRow(table_id, result.worker)]


def _luck_rows(table: Table, luck: Sequence[list[float] | None], model: int) -> list[schema.LuckRow]:
    return [
        schema.LuckRow(game_id, model, _json(game_luck))
        for game_id, game_luck in enumerate(luck, table.first_game)
        if game_luck is not None
    ]


def _game_row(game: GameResult, table_id: int, seated: Sequence[int]) -> schema.GameRow:
    players = [seated[seat] for seat in game.lineup]
    return schema.GameRow(game.id, table_id, _json(players), _json(game.places), _json(game.faults))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
