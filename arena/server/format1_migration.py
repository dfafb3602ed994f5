"""Migrate the server's database from format 1 to format 2.

In format 1, each upload and each extension belonged to one team, and only the ladder's store said which version played.
"""

import sqlite3
from collections.abc import Collection
from pathlib import Path

from arena.results.store.folder import store_path
from arena.results.store.ladder_versions import LadderVersionsReader
from arena.server import schema

_STATEMENTS = (
    """INSERT INTO extensions SELECT accounts.id, extended_to, extension_reason
       FROM accounts JOIN teams ON team = teams.id WHERE extended_to IS NOT NULL""",
    "UPDATE teams SET extended_to = NULL, extension_reason = ''",
    """UPDATE accounts SET roster_status = 'listed'
       WHERE student_id != '' OR team IN (SELECT id FROM teams WHERE on_roster != '')""",
    """UPDATE uploads SET authors =
       (SELECT json_group_array(id) FROM accounts WHERE team = uploads.team OR id = uploads.account)""",
    # A choice of a version that had not passed stood for a new check of it.
    """UPDATE jobs SET kind = 'check' WHERE NOT done AND kind = 'choose'
       AND version IN (SELECT version FROM uploads WHERE state = 'checking')""",
    "UPDATE jobs SET kind = 'update ladder' WHERE kind IN ('retire', 'merge')",
    "PRAGMA user_version = 2",
)


def migrate_from_format_1(database: sqlite3.Connection, results_folder: Path) -> None:
    """Upgrade the database in place. Call this within one transaction."""
    for statement in schema.ADDED_IN_FORMAT_2:
        database.execute(statement)
    has_a_ladder = database.execute("SELECT 1 FROM uploads").fetchone() and store_path(results_folder).exists()
    _fill_holdings(database, LadderVersionsReader(results_folder).read().entered if has_a_ladder else ())
    for statement in _STATEMENTS:
        database.execute(statement)


def _fill_holdings(database: sqlite3.Connection, on_the_ladder: Collection[str]) -> None:
    """Give each team its uploads, in an order that keeps the same version in play.

    The version on the ladder comes above the others, and only one that is about to be checked or chosen is higher. If a
    team has none on the ladder, the staff retired it, so a retired version comes above the rest.
    """
    waiting = "SELECT version, max(id) FROM jobs WHERE NOT done AND kind IN ('check', 'choose') GROUP BY version"
    waiting_jobs = dict(database.execute(waiting))
    uploads = database.execute("SELECT team, version, barred, number FROM uploads").fetchall()
    ordered = sorted(
        (waiting_jobs.get(version, 0), version in on_the_ladder, barred, number, team, version)
        for team, version, barred, number in uploads
    )
    for priority, (*_, team, version) in enumerate(ordered, 1):
        database.execute("INSERT INTO holdings VALUES (?, ?, ?)", [team, version, priority])
