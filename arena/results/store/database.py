"""Open a store's SQLite file safely, and check that its format is a known one."""

import os
import sqlite3
from pathlib import Path

from arena.common.errors import InputError
from arena.common.system import by_system
from arena.results.store.errors import DamagedStoreError

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"BdRa")

PLANNED, PLAYED, SET_ASIDE = "planned", "played", "set aside"

_WITHOUT_SHARED_MEMORY = "mode=ro&vfs=" + by_system(unix="unix-none", windows="win32-none")


def connect(path: Path, writing: bool = False) -> sqlite3.Connection:
    """Open an existing store of a known format. Call this within `translate_store_errors`."""
    options = "mode=rw" if writing else _read_only_options(path)
    uri = f"{_file_uri(path)}?{options}"
    connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)
    try:
        if uri.endswith(_WITHOUT_SHARED_MEMORY):
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # Then the WAL's index is kept in this process.
        connection.execute(f"PRAGMA query_only = {not writing}")
        _check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def read_format_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def check_structure(database: sqlite3.Connection, check: str) -> None:
    """Run one of SQLite's own checks, such as `quick_check`, and raise DamagedStoreError if it fails."""
    if (verdict := database.execute(f"PRAGMA {check}").fetchone()[0]) != "ok":
        raise DamagedStoreError(verdict.splitlines()[-1])


def _file_uri(path: Path) -> str:
    """Return the file's URI. SQLite accepts no host name in a URI, so a Windows share becomes part of the path."""
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _read_only_options(path: Path) -> str:
    """Return the URI options with which a reader changes nothing and leaves no files behind.

    The choice depends on SQLite's side files, which exist for as long as a run is writing.
    """
    wal, shared_memory, journal = (_file_size(Path(f"{path}-{side}")) for side in ("wal", "shm", "journal"))
    writable = os.access(path.parent, os.W_OK) and os.access(path, os.W_OK)
    if not writable and shared_memory is None and journal is None:
        return _WITHOUT_SHARED_MEMORY if wal else "immutable=1"
    # In read-write mode SQLite removes the side files that it made, but it would also move the WAL of a killed run
    # into the store.
    return "mode=ro" if wal else "mode=rw"


def _file_size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise DamagedStoreError("it is not a store of arena's")
    version = read_format_version(database)
    if version < 1:
        raise DamagedStoreError(f"no release writes format {version}")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer arena (format {version}; this one reads up to {FORMAT_VERSION}). Upgrade "
            "arena to open it. If there is no newer arena, the file is damaged, so restore it from a copy. It was "
            "not changed."
        )
