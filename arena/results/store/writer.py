"""Writes to a store. Each change is one transaction, so an interrupted run leaves whole tables or none."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena import __version__
from arena.common.limits import MB
from arena.common.system.files import cannot_write, rename
from arena.league.schedule.tables import Table
from arena.referee.results import GameResult, ProcessHistory, TableResult
from arena.results.store import checksums as parts
from arena.results.store import schema
from arena.results.store.amendment import Amendment
from arena.results.store.checksums import CheckedRows, verify_store
from arena.results.store.contents import Contents, read_contents, read_league
from arena.results.store.database import APPLICATION_ID, FORMAT_VERSION, PLANNED, PLAYED, connect
from arena.results.store.failures import explaining_failures
from arena.results.store.folder import store_path
from arena.results.store.format1_check import crosscheck
from arena.results.store.format1_migration import migrate
from arena.results.store.journal import end_journal, start_journal
from arena.results.store.records import FittedWeights, PlayedTable, Settings, StoredBot, timestamp

_LARGEST_TO_COMPRESS = 16 * MB
"""A larger source is mostly weights, which take seconds to compress and hardly shrink."""


def create_store(folder: Path, settings: Settings) -> None:
    path = store_path(folder)
    draft = path.with_suffix(".draft")
    try:
        for leftover in (
            draft,
            *(Path(f"{name}-{side}") for name in (draft, path) for side in ("wal", "shm", "journal")),
        ):
            leftover.unlink(missing_ok=True)
        draft.touch(mode=0o600)  # It holds the secret seed.
        with explaining_failures(path), closing(sqlite3.connect(draft, isolation_level=None)) as database:
            database.executescript(
                f"""PRAGMA synchronous = NORMAL; BEGIN;
                    PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"""
            )
            for statement in (*schema.FORMAT_1, *schema.ADDED_IN_FORMAT_2, *schema.DERIVED.values()):
                database.execute(statement)
            CheckedRows(database).insert(parts.LEAGUE, [schema.LeagueRow(_json(settings), 1)])
            database.execute("COMMIT")
            start_journal(database, path)
        rename(draft, path)
    except OSError as error:
        raise cannot_write(path, error) from None


class _Field(NamedTuple):
    mark: int
    playing: set[int]
    sizes: tuple[int, ...]


class StoreWriter:
    """Opening a store of an earlier format checks it, and then brings it to the present one."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, store_path(folder)
        self._row_ids: dict[str, int] = {}
        self._field: _Field | None = None
        with explaining_failures(self._path), ExitStack() as on_failure:
            self._database = on_failure.enter_context(closing(connect(self._path, writing=True)))
            as_found = CheckedRows(self._database)
            if as_found.format == 1:
                verify_store(as_found)
                crosscheck(as_found, read_contents(as_found))
            start_journal(self._database, self._path)
            if as_found.format == 1:
                with self._transaction() as database:
                    migrate(database)
            self._rows = CheckedRows(self._database)
            on_failure.pop_all()

    def close(self) -> None:
        with explaining_failures(self._path), closing(self._database):
            end_journal(self._database)

    def kept_sources(self) -> set[str]:
        with self._transaction() as database:
            return {digest for (digest,) in database.execute("SELECT hash FROM sources")}

    def add_source(self, digest: str, pack: bytes) -> None:
        data = zlib.compress(pack, 6 if len(pack) <= _LARGEST_TO_COMPRESS else 0)
        with self._transaction():
            self._rows.insert(parts.SOURCES, [schema.SourceRow(self._next_id("sources"), digest, data)])

    def enter(
        self, settings: Settings, bots: Sequence[StoredBot], kept: Sequence[Table], planned: Sequence[Table]
    ) -> None:
        """Make these the league's bots and tables. Played tables that are not kept stay stored, but no longer count."""
        with self._transaction() as database:
            before = read_contents(self._rows)
            self._field = None
            self._enter_bots(bots, before)
            dropped = before.played.keys() - {table.first_game for table in kept}
            self._rows.insert(parts.SET_ASIDE_TABLES, [schema.SetAsideRow(table, timestamp()) for table in dropped])
            database.execute(f"DELETE FROM tables WHERE state = '{PLANNED}'")
            database.execute("UPDATE league SET settings = ?", [_json(settings)])
            self._rows.vouch_for(parts.BOTS)
            self._insert_planned(planned)

    @contextmanager
    def amending(self) -> Iterator[Amendment]:
        """Change a ladder's versions or settings. That is on the disk when it ends: it cannot be played again."""
        with explaining_failures(self._path):
            (as_it_was,) = self._database.execute("PRAGMA synchronous").fetchone()
            self._database.execute("PRAGMA synchronous = FULL")
        with self._transaction():
            yield (amendment := Amendment(self._rows))
            self._row_ids, self._field = amendment.write(), None
        self._database.execute(f"PRAGMA synchronous = {as_it_was}")

    def mark_of_versions(self) -> int:
        """A number that changes whenever one is entered, changed or withdrawn, by whichever process."""
        with explaining_failures(self._path):
            return self._rows.fingerprint(parts.BOTS)

    def plan(self, tables: Sequence[Table]) -> None:
        """Make these the tables that are to be played."""
        with self._transaction() as database:
            self._row_ids = dict(read_contents(self._rows).row_ids)  # Also so as not to vouch for damage.
            database.execute(f"DELETE FROM tables WHERE state = '{PLANNED}'")
            self._insert_planned(tables)

    def add_tables(self, played: Sequence[PlayedTable], luck_model: int = 0) -> None:
        """All of them or none. They need not have been planned."""
        with self._transaction() as database:
            for table, result in played:
                self._add_table(table, result)
                self._insert_luck(table, [game.luck for game in result.games], luck_model)
            after = max(table.game_ids.stop for table, _ in played)
            if database.execute("SELECT next_game < ? FROM league", [after]).fetchone()[0]:
                read_league(self._rows)  # So as not to vouch for damage.
                database.execute("UPDATE league SET next_game = ?", [after])
                self._rows.vouch_for(parts.LEAGUE)

    def add_luck(self, table: Table, luck: Sequence[list[float]], model: int) -> None:
        """For a table that was stored without it. The tallies then no longer hold."""
        with self._transaction():
            self._insert_luck(table, luck, model)
            self._clear(parts.TALLIES, parts.RATINGS)

    def add_luck_weights(self, fitted: Sequence[FittedWeights]) -> None:
        """Those that it does not hold yet."""
        with self._transaction():
            kept = {row[1:] for row in self._rows.read(parts.LUCK_WEIGHTS)}
            for each in fitted:
                if each not in kept:
                    self._rows.insert(parts.LUCK_WEIGHTS, [schema.LuckWeightsRow(self._next_id("luck_weights"), *each)])

    def save_ratings(self, ratings: bytes, new_tally: bytes | None, start_afresh: bool) -> None:
        with self._transaction():
            self._clear(*((parts.TALLIES, parts.RATINGS) if start_afresh else (parts.RATINGS,)))
            self._rows.insert(parts.RATINGS, [schema.DerivedRow(1, ratings)])
            if new_tally is not None:
                self._rows.insert(parts.TALLIES, [schema.DerivedRow(self._next_id("tallies"), new_tally)])

    def _insert_planned(self, tables: Sequence[Table]) -> None:
        self._database.executemany(
            f"INSERT INTO tables (id, bots, rotations, state) VALUES (?, ?, ?, '{PLANNED}')",
            ((table.first_game, _json(self._seated(table)), table.rotations) for table in tables),
        )
        after = max((table.game_ids.stop for table in tables), default=0)
        self._database.execute("UPDATE league SET next_game = max(next_game, ?)", [after])
        self._rows.vouch_for(parts.LEAGUE)
        self._rows.vouch_for(parts.TABLES)

    def _clear(self, *derived: parts.Part[schema.DerivedRow]) -> None:
        for part in derived:
            self._database.execute(f"DROP TABLE IF EXISTS {part.name}")
            self._database.execute(schema.DERIVED[part.name])
            self._rows.vouch_for(part)

    def _insert_luck(self, table: Table, luck: Sequence[list[float] | None], model: int) -> None:
        measured = [(game_id, own) for game_id, own in enumerate(luck, table.first_game) if own is not None]
        self._rows.insert(parts.LUCK, [schema.LuckRow(game_id, model, _json(own)) for game_id, own in measured])

    def _enter_bots(self, bots: Sequence[StoredBot], before: Contents) -> None:
        self._row_ids = dict(before.row_ids)
        # Format 1 stored no date and no program. Such a version gets its program when its files are seen again.
        seen = {bot.fingerprint: bot for bot in bots if bot.added is None and not bot.excluded}
        self._database.execute("UPDATE bots SET current = 0")
        for row_id, earlier in before.bots.items():
            if earlier.program is None and (again := seen.get(earlier.fingerprint)):
                whole = replace(earlier, program=again.program, source_kept=again.source_kept)
                self._database.execute("UPDATE bots SET details = ? WHERE id = ?", [_json(whole), row_id])
        for bot in bots:
            row_id = self._row_ids.setdefault(bot.version, len(self._row_ids) + 1)
            self._database.execute("REPLACE INTO bots VALUES (?, ?, 1, ?)", [row_id, bot.name, _json(bot)])

    def _add_table(self, table: Table, result: TableResult) -> None:
        rows, table_id, seated = self._rows, table.first_game, self._seated(table)
        traces_of_play = timestamp(), __version__, _json(result.protections)
        rows.remove(parts.TABLES, table_id)
        rows.insert(parts.TABLES, [schema.TableRow(table_id, _json(seated), table.rotations, PLAYED, *traces_of_play)])
        rows.insert(parts.RECORDINGS, [schema.RecordingRow(table_id, result.recording)])
        rows.insert(parts.GAMES, [_game_row(game, table_id, seated) for game in result.games])
        rows.insert(parts.LOGS, [row for game in result.games for row in _log_rows(game, seated)])
        # A row is hashed as it will be read, and SQLite turns an integer in these columns into a float.
        timings = [
            schema.TimingRow(table_id, bot, used.moves, float(used.seconds), float(used.slowest), used.peak_memory)
            for bot, used in zip(seated, result.timings, strict=True)
        ]
        rows.insert(parts.TIMINGS, timings)
        if any(any(game.banks) for game in result.games):
            banks = msgspec.json.encode([game.banks for game in result.games])
            rows.insert(parts.BANKS, [schema.BankRow(table_id, zlib.compress(banks))])
        if any(history != ProcessHistory() for history in result.histories):
            rows.insert(parts.PROCESSES, [schema.ProcessRow(table_id, _json(result.histories))])
        if not self._still_counts(seated):
            rows.insert(parts.SET_ASIDE_TABLES, [schema.SetAsideRow(table_id, timestamp())])

    def _still_counts(self, seated: Sequence[int]) -> bool:
        """A ladder may have changed while the table was being played."""
        if self._field is None or self._field.mark != self.mark_of_versions():
            contents = read_contents(self._rows)
            self._field = _Field(self.mark_of_versions(), contents.playing, contents.settings.seats)
        return self._field.playing.issuperset(seated) and len(seated) in self._field.sizes

    def _seated(self, table: Table) -> list[int]:
        return [self._row_ids[version] for version in table.bots]

    def _next_id(self, sql_table: str) -> int:
        return int(self._database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {sql_table}").fetchone()[0])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explaining_failures(self._path), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database


@contextmanager
def amending(folder: Path) -> Iterator[Amendment]:
    """For a caller that has nothing else to write."""
    with closing(StoreWriter(folder)) as writer, writer.amending() as ladder:
        yield ladder


def _game_row(game: GameResult, table_id: int, seated: Sequence[int]) -> schema.GameRow:
    players = [seated[seat] for seat in game.lineup]
    return schema.GameRow(game.id, table_id, _json(players), _json(game.places), _json(game.faults))


def _log_rows(game: GameResult, seated: Sequence[int]) -> list[schema.LogRow]:
    """One for each version that printed. If it had several seats, each one's part gets a heading."""
    texts: dict[int, list[str]] = {}
    for player, (seat, text) in enumerate(zip(game.lineup, game.logs, strict=True)):
        if text:
            heading = f"[as player {player}]\n" if seated.count(seated[seat]) > 1 else ""
            texts.setdefault(seated[seat], []).append(heading + text)
    return [schema.LogRow(bot, game.id, zlib.compress("\n".join(own).encode(), 1)) for bot, own in texts.items()]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
