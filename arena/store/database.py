"""The schema, and opening a store safely."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.bots.tree import RESULTS_FILE
from arena.errors import HostError, InputError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"BdRa")

PLANNED, PLAYED, SET_ASIDE = "planned", "played", "set aside"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE league (settings TEXT NOT NULL, next_game INTEGER NOT NULL);
CREATE TABLE bots (id INTEGER PRIMARY KEY, name TEXT NOT NULL, current INTEGER NOT NULL, details TEXT NOT NULL);
CREATE TABLE tables (id INTEGER PRIMARY KEY, bots TEXT NOT NULL, rotations INTEGER NOT NULL, state TEXT NOT NULL,
                     finished TEXT, arena TEXT, protections TEXT);
CREATE TABLE games (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, bots TEXT NOT NULL, places TEXT NOT NULL,
                    faults TEXT NOT NULL);
CREATE TABLE recordings (table_id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE logs (bot_id INTEGER NOT NULL, game_id INTEGER NOT NULL, text BLOB NOT NULL, UNIQUE (bot_id, game_id));
CREATE TABLE timings (table_id INTEGER NOT NULL, bot_id INTEGER NOT NULL, moves INTEGER NOT NULL, seconds REAL NOT NULL,
                      slowest REAL NOT NULL, peak_memory INTEGER NOT NULL);
CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""

_HOST_FAILURES = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY", "SQLITE_NOMEM")


def store_path(folder: Path) -> Path:
    return folder / RESULTS_FILE


def connect(path: Path, writing: bool = False) -> sqlite3.Connection:
    """Open an existing store of this format. Use it within `explaining_failures`."""
    # Readers too open it read-write where they can, because only then does SQLite tidy its side files away.
    frozen = not writing and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    uri = f"{path.absolute().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
    connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)
    try:
        connection.execute(f"PRAGMA query_only = {not writing}")
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not a store of arena's")
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise InputError(
                f"{path} was written by a newer arena (format {version}; this one reads up to {FORMAT_VERSION}). "
                "Upgrade arena to open it. It was left untouched."
            )
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, zlib.error, msgspec.DecodeError, UnicodeError, LookupError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_HOST_FAILURES):
            raise HostError(
                f"Cannot use {path}: {error}. Check the disk's free space and the folder's permissions, then run the "
                "same command again. The games stored so far are safe."
            ) from None
        raise InputError(
            f"{path} is damaged ({error}), and was left untouched. Restore it from a copy, or set it aside and start "
            "again with `arena run --fresh`."
        ) from None
