"""The one writer of a store. Each change is one transaction, so an interrupted run leaves whole tables or none."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

import arena
from arena.referee.table import TableResult
from arena.schedule.tables import Table
from arena.store.database import PLANNED, PLAYED, SCHEMA, SET_ASIDE, connect, explaining_failures, store_path
from arena.store.folder import cannot_write
from arena.store.records import Settings, StoredBot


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
            database.executescript(f"PRAGMA synchronous = NORMAL; BEGIN; {SCHEMA}")
            database.execute("INSERT INTO league VALUES (?, 1)", [_json(settings)])
            database.execute("COMMIT")
            database.execute("PRAGMA journal_mode = WAL")
        draft.rename(path)
    except OSError as error:
        raise cannot_write(path, error) from None


class StoreWriter:
    def __init__(self, folder: Path) -> None:
        self._path = store_path(folder)
        with explaining_failures(self._path):
            self._database = connect(self._path, writing=True)
            # A power cut may then lose the last few tables, which are played again. It cannot damage the file.
            self._database.execute("PRAGMA synchronous = NORMAL")
        self._bot_ids: dict[str, int] = {}

    def close(self) -> None:
        self._database.close()

    def prepare(
        self, settings: Settings, bots: Sequence[StoredBot], kept: Sequence[Table], planned: Sequence[Table]
    ) -> None:
        """Make these the league's bots and tables. Played tables that are not kept stay stored, but no longer count."""
        with self._transaction() as database:
            self._register(bots)
            keep = {table.first_game for table in (*kept, *planned)}
            dropped = [(table,) for (table,) in database.execute("SELECT id FROM tables") if table not in keep]
            database.executemany(f"DELETE FROM tables WHERE id = ? AND state = '{PLANNED}'", dropped)
            database.executemany(f"UPDATE tables SET state = '{SET_ASIDE}' WHERE id = ?", dropped)
            database.executemany(
                f"INSERT OR IGNORE INTO tables (id, bots, rotations, state) VALUES (?, ?, ?, '{PLANNED}')",
                ((t.first_game, _json([self._bot_ids[name] for name in t.bots]), t.rotations) for t in planned),
            )
            after = max((table.first_game + table.games for table in planned), default=0)
            database.execute("UPDATE league SET settings = ?, next_game = max(next_game, ?)", [_json(settings), after])

    def add_table(self, table: Table, result: TableResult) -> None:
        ids = [self._bot_ids[name] for name in table.bots]
        with self._transaction() as database:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            database.execute(
                "UPDATE tables SET state = ?, finished = ?, arena = ?, protections = ? WHERE id = ?",
                [PLAYED, now, arena.__version__, _json(result.protections), table.first_game],
            )
            database.execute("INSERT INTO recordings VALUES (?, ?)", [table.first_game, result.recording])
            database.executemany(
                "INSERT INTO games VALUES (?, ?, ?, ?, ?)",
                (
                    (
                        game.id,
                        table.first_game,
                        _json([ids[n] for n in game.lineup]),
                        _json(game.places),
                        _json(game.faults),
                    )
                    for game in result.games
                ),
            )
            database.executemany(
                "INSERT INTO logs VALUES (?, ?, ?)",
                (
                    (ids[bot], game.id, zlib.compress(text.encode(), 1))
                    for game in result.games
                    for bot, text in zip(game.lineup, game.logs, strict=True)
                    if text
                ),
            )
            database.executemany(
                "INSERT INTO timings VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (table.first_game, bot, timing.moves, timing.seconds, timing.slowest, timing.peak_memory)
                    for bot, timing in zip(ids, result.timings, strict=True)
                ),
            )

    def replace_cache(self, entries: dict[str, Any]) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM cache")
            database.executemany("INSERT INTO cache VALUES (?, ?)", ((k, _json(v)) for k, v in entries.items()))

    def _register(self, bots: Sequence[StoredBot]) -> None:
        """A new version of a bot gets a new id, so that no game of the old one can be credited to it."""
        rows = self._database.execute("SELECT id, details FROM bots WHERE current").fetchall()
        current = {bot_id: msgspec.json.decode(details, type=StoredBot) for bot_id, details in rows}
        known = {(bot.name, bot.version): bot_id for bot_id, bot in current.items()}
        self._database.execute("UPDATE bots SET current = 0")
        for bot in bots:
            row = [known.get((bot.name, bot.version)), bot.name, _json(bot)]
            self._bot_ids[bot.name] = (
                self._database.execute("REPLACE INTO bots VALUES (?, ?, 1, ?)", row).lastrowid or 0
            )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explaining_failures(self._path), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
