"""Migrate a store from format 2 to format 3, which adds the grading history and the workers of a cluster.

No existing row is changed.
"""

import sqlite3
from pathlib import Path

import msgspec

from arena.common.text import letters_and_digits
from arena.results.store import schema
from arena.results.store.checksums import GRADING_HISTORY, CheckedRows
from arena.results.store.contents import StoreContents, read_contents
from arena.results.store.folder import GRADES_FILE
from arena.results.store.grade_history import HistoryEntry, OverrideSeen, observe_league
from arena.results.store.grades_file import read_grades_file, with_known_version


def migrate_from_format_2(database: sqlite3.Connection, folder: Path) -> None:
    """Upgrade the store in place. Call this within one transaction."""
    history = history_of_earlier_format(read_contents(CheckedRows(database)), folder)
    for statement in schema.ADDED_IN_FORMAT_3:
        database.execute(statement)
    database.execute("PRAGMA user_version = 3")
    rows = [schema.HistoryRow(number, msgspec.json.encode(entry).decode()) for number, entry in enumerate(history, 1)]
    CheckedRows(database).insert(GRADING_HISTORY, rows)


def history_of_earlier_format(contents: StoreContents, folder: Path) -> list[HistoryEntry]:
    """Return the history of a store that kept none, from its grades.csv, its overrides and its roster."""
    bots = list(contents.current.values())
    rows = read_grades_file(folder / GRADES_FILE)
    history: list[HistoryEntry] = []
    for row in rows:
        if (typed := row.typed_grade()) and typed.text is not None:
            history.append(with_known_version(typed, bots))
    # The file may be older than the last run, so its versions are those that the overrides were made for.
    grading = contents.settings.grading
    for reference, override in grading.overrides.items() if grading else ():
        reason = letters_and_digits(override.reason)
        graded = [row.cells for row in rows if reason and letters_and_digits(row.cells.get("override", "")) == reason]
        if graded and "version" in graded[0]:
            playing = [cells["version"] for cells in graded if cells.get("base")]
            left_out = [cells["version"] for cells in graded if not cells.get("base")]
            history.append(OverrideSeen(override, reference, playing, left_out))
    return history + observe_league(contents.settings, bots, history)
