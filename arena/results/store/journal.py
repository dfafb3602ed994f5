"""Choose SQLite's journal mode for a store, by the file system that the store is on.

WAL mode lets readers and the writer work at the same time. But they coordinate through shared memory, which a network
file system does not provide. A rollback journal needs only file locks, and is slower.
"""

import sqlite3
from pathlib import Path

from arena.common.system.filesystems import filesystem_type, is_network_filesystem


def shared_disk_note(folder: Path) -> str | None:
    if not is_network_filesystem(kind := filesystem_type(folder)):
        return None
    return (
        f"{folder} is on a network or shared file system ({kind}), where SQLite's WAL mode is not safe. The results "
        "are stored in a slower way, which relies on the server's file locks. A local folder is safer and quicker: "
        "choose one with --out."
    )


def start_journal(database: sqlite3.Connection, path: Path) -> None:
    if is_network_filesystem(filesystem_type(path)):
        # Unlike DELETE, this keeps the journal's file, which tells a reader without write access that a run is going.
        database.execute("PRAGMA journal_mode = TRUNCATE")
        database.execute("PRAGMA synchronous = FULL")
    else:
        database.execute("PRAGMA journal_mode = WAL")
        # A power cut may then lose the last few tables, which are played again. It cannot damage the file.
        database.execute("PRAGMA synchronous = NORMAL")


def end_journal(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA journal_mode").fetchone()[0] == "truncate":
        database.execute("PRAGMA journal_mode = DELETE")  # This removes the empty journal.
    else:
        # With a reader open, closing would leave the last tables in the WAL, which a copy of the file would miss.
        database.execute("PRAGMA busy_timeout = 2000")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
