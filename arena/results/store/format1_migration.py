"""Migrate a store from format 1 to format 2.

The rows of tables, games, recordings, logs and timings are not changed.
"""

import sqlite3

import msgspec

from arena.results.store import schema
from arena.results.store.checksums import CheckedRows
from arena.results.store.contents import read_contents


def migrate_from_format_1(database: sqlite3.Connection) -> None:
    """Upgrade the store in place. Call this within one transaction, on a store that has been verified."""
    contents = read_contents(CheckedRows(database))
    database.execute("DROP TRIGGER IF EXISTS withdraw_checksums")  # Some builds after 1.0 added these to format 1.
    database.execute("DROP TABLE IF EXISTS checksums")
    for statement in (*schema.ADDED_IN_FORMAT_2, *schema.DERIVED.values()):
        database.execute(statement)
    for bot_id, bot in contents.bots.items():
        database.execute("UPDATE bots SET details = ? WHERE id = ?", [msgspec.json.encode(bot).decode(), bot_id])
    database.execute("PRAGMA user_version = 2")
    rows = CheckedRows(database)
    for part in rows.primary_parts:
        rows.recompute_checksums(part)
