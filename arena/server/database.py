"""The server's own SQLite file. It lies beside the results, so that no request waits for the ladder's lock."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from arena.common.errors import HostError, InputError
from arena.common.system.files import cannot_write
from arena.common.text import one_line
from arena.results.store.journal import start_journal

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"BdRs")

_SCHEMA = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL, alias TEXT NOT NULL, on_roster TEXT NOT NULL,
                           extended_to TEXT, extension_reason TEXT NOT NULL DEFAULT '')""",
    """CREATE TABLE accounts (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, student_id TEXT NOT NULL,
                              team INTEGER, signed_in REAL)""",
    "CREATE TABLE tokens (hash TEXT PRIMARY KEY, account INTEGER NOT NULL, kind TEXT NOT NULL, expires REAL NOT NULL)",
    """CREATE TABLE uploads (number INTEGER PRIMARY KEY, version TEXT NOT NULL UNIQUE, team INTEGER NOT NULL,
                             account INTEGER NOT NULL, file_name TEXT NOT NULL, label TEXT NOT NULL,
                             arrived REAL NOT NULL, size INTEGER NOT NULL, state TEXT NOT NULL, fault TEXT,
                             reason TEXT, blame TEXT, barred INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX uploads_by_team ON uploads (team)",
    "CREATE TABLE files (version TEXT PRIMARY KEY, sha256 TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE checks (version TEXT PRIMARY KEY, result BLOB NOT NULL)",
    """CREATE TABLE jobs (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, team INTEGER NOT NULL, version TEXT NOT NULL,
                          opponent TEXT NOT NULL, asked REAL NOT NULL, done INTEGER NOT NULL DEFAULT 0,
                          attempts INTEGER NOT NULL DEFAULT 0, failure TEXT, clerk INTEGER,
                          not_before REAL NOT NULL DEFAULT 0, result BLOB)""",
    "CREATE INDEX jobs_by_team ON jobs (team, kind)",
    "CREATE INDEX jobs_to_do ON jobs (team) WHERE NOT done",
)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Database:
    """Each thread keeps its connection, so that reading goes on when the disk is full."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._of_thread = threading.local()

    def create(self) -> None:
        """Unless it is there."""
        if self.path.exists():
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.parent.chmod(0o700)
            draft = self.path.with_suffix(f".{secrets.token_hex(4)}")
            draft.touch(mode=0o600)
            try:
                self._lay_out(draft)
                self.path.hardlink_to(draft)  # Unlike a rename, it never replaces one that another process has made.
            finally:
                draft.unlink()
        except FileExistsError:
            pass
        except OSError as error:
            raise cannot_write(self.path, error) from None

    def close(self) -> None:
        """This thread's connection."""
        if connection := vars(self._of_thread).pop("connection", None):
            connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._explaining():
            return self._connection().execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first of the first row, or None."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def change(self, statement: str, *values: object) -> int:
        """Returns the id of the row that it inserted, if it did."""
        with self._explaining():
            return self._connection().execute(statement, values).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All is on the disk when the outermost one ends."""
        with self._explaining():
            connection = self._connection()
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def fact(self, name: str, otherwise: Any = None) -> Any:
        text = self.value("SELECT value FROM facts WHERE name = ?", name)
        return otherwise if text is None else json.loads(text)

    def set_fact(self, name: str, value: object) -> None:
        if self.fact(name) == value:
            return
        if value is None:
            self.change("DELETE FROM facts WHERE name = ?", name)
        else:
            self.change("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def _lay_out(self, draft: Path) -> None:
        with self._explaining(), closing(sqlite3.connect(draft, isolation_level=None)) as database:
            marks = (f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {FORMAT_VERSION}")
            for statement in ("BEGIN", *marks, *_SCHEMA):
                database.execute(statement)
            database.execute("INSERT INTO facts VALUES ('key', ?)", [json.dumps(secrets.token_hex(32))])
            database.execute("COMMIT")

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._of_thread, "connection", None)
        if connection is None:
            uri = f"{self.path.absolute().as_uri()}?mode=rw"
            connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)
            try:
                self._check_format(connection)
                start_journal(connection, self.path)
                connection.execute("PRAGMA synchronous = FULL")
            except BaseException:
                connection.close()
                raise
            self._of_thread.connection = connection
        return connection

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise self._damaged("it is not a file of arena's server")
        if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer arena. Upgrade arena to open it.")

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged ({one_line(cause)}), and was left untouched. Restore a backup.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise self._damaged(str(error)) from None
            raise HostError(
                f"Cannot use {self.path}: {error}. Check the disk's free space and the folder's permissions."
            ) from None
