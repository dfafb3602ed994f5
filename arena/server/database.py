"""Read and write the server's own SQLite file.

The file is separate from the results, so that no request waits for the ladder's lock.
"""

import dataclasses
import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from arena.common.errors import HostError, InputError
from arena.common.system.files import write_error
from arena.common.text import one_line
from arena.results.store.database import read_format_version
from arena.results.store.journal import start_journal
from arena.server.format1_migration import migrate_from_format_1
from arena.server.schema import FORMAT_1, FORMAT_VERSION

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")

APPLICATION_ID = int.from_bytes(b"BdRs")
_DAMAGE_ERROR_NAMES = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Database:
    """A database keeps one connection open for each thread, so that reading still works when the disk is full."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._results_folder = path.parent.parent
        self._thread_local = threading.local()

    def create(self) -> None:
        """Create the file, unless it already exists."""
        if self.path.exists():
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.parent.chmod(0o700)
            draft = self.path.with_suffix(f".{secrets.token_hex(4)}")
            draft.touch(mode=0o600)
            try:
                self._create_tables(draft)
                self.path.hardlink_to(draft)  # Unlike a rename, it never replaces one that another process has made.
            finally:
                draft.unlink()
        except FileExistsError:
            pass
        except OSError as error:
            raise write_error(self.path, error) from None

    def close(self) -> None:
        """Close this thread's connection."""
        if connection := vars(self._thread_local).pop("connection", None):
            connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._translating_errors():
            return self._connection().execute(query, values).fetchall()

    def records(self, record_type: type[Record], columns: str, source: str, *values: object) -> list[Record]:
        """Return many rows as dataclasses, in no particular order. `columns` has an SQL expression for each field.

        SQLite packs the rows into one. Otherwise this thread would wait for Python's global lock after each of them,
        which on a busy server takes far longer than the query.
        """
        names = [field.name for field in dataclasses.fields(record_type)]
        pairs = ", ".join(f"'{name}', {column}" for name, column in zip(names, columns.split(","), strict=True))
        packed = self.value(f"SELECT json_group_array(json_object({pairs})) FROM {source}", *values)
        # A flag is stored as 0 or 1, which only the lenient mode reads as a bool.
        return msgspec.json.decode(packed, type=list[record_type], strict=False)  # type: ignore[valid-type]

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the query's first row, or None if there are no rows."""
        return next((row[0] for row in self.rows(query, *values)), None)

    def execute(self, statement: str, *values: object) -> int:
        """Run a statement that changes the database. If it inserts a row, return that row's id."""
        with self._translating_errors():
            return self._connection().execute(statement, values).lastrowid or 0

    def transaction(self) -> AbstractContextManager[None]:
        """Run a block in a write transaction.

        Transactions may be nested. All changes are on the disk when the outermost one ends.
        """
        return self._transaction("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """Make all the queries in a block see the database at one moment."""
        return self._transaction("BEGIN")

    def fact(self, name: str, default: Any = None) -> Any:
        """Return a setting or a state from the `facts` table, or `default` if it is not set."""
        text = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set_fact(self, name: str, value: object) -> None:
        """Store a value in the `facts` table. The value None deletes it."""
        if self.fact(name) == value:
            return
        if value is None:
            self.execute("DELETE FROM facts WHERE name = ?", name)
        else:
            self.execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def _transaction(self, begin_statement: str) -> Iterator[None]:
        with self._translating_errors():
            connection = self._connection()
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute(begin_statement)
                yield

    def _create_tables(self, draft: Path) -> None:
        with self._translating_errors(), closing(sqlite3.connect(draft, isolation_level=None)) as database:
            pragmas = (f"PRAGMA application_id = {APPLICATION_ID}", "PRAGMA user_version = 1")
            for statement in ("BEGIN", *pragmas, *FORMAT_1):
                database.execute(statement)
            database.execute("INSERT INTO facts VALUES ('key', ?)", [json.dumps(secrets.token_hex(32))])
            migrate_from_format_1(database, self._results_folder)
            database.execute("COMMIT")

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._thread_local, "connection", None)
        if connection is None:
            uri = f"{self.path.absolute().as_uri()}?mode=rw"
            connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)
            try:
                self._check_format(connection)
                start_journal(connection, self.path)
                connection.execute("PRAGMA synchronous = FULL")
                self._migrate(connection)
            except BaseException:
                connection.close()
                raise
            self._thread_local.connection = connection
        return connection

    def _check_format(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise self._damage_error("it is not a file of arena's server")
        if read_format_version(connection) > FORMAT_VERSION:
            raise InputError(f"{self.path} was written by a newer arena. Upgrade arena to open it.")

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if read_format_version(connection) < FORMAT_VERSION:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if read_format_version(connection) == 1:  # Another process may have migrated it meanwhile.
                    migrate_from_format_1(connection, self._results_folder)

    def _damage_error(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged ({one_line(cause)}), and was not changed. Restore a backup.")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE_ERROR_NAMES):
                raise self._damage_error(str(error)) from None
            raise HostError(
                f"Cannot use {self.path}: {error}. Check the disk's free space and the folder's permissions."
            ) from None
