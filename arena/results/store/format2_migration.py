"""Migrate a store from format 2 to format 3.

Format 3 adds the grading history, the workers of a cluster, the schedule, the lists of each bot, the search for
similar bots and the moves of logs. It also has smaller sections. Planned tables move to the schedule, and no other row
is changed.
"""

import sqlite3
from pathlib import Path

import msgspec

from arena.common.text import letters_and_digits
from arena.results.store import schema
from arena.results.store.checksums import (
    GAMES,
    GRADING_HISTORY,
    SCHEDULE,
    SECTIONS_BEFORE_FORMAT_3,
    CheckedRows,
    convert_rows,
)
from arena.results.store.contents import StoreContents, read_contents
from arena.results.store.database import PLANNED, SET_ASIDE
from arena.results.store.folder import GRADES_FILE
from arena.results.store.grade_history import HistoryEntry, OverrideSeen, observe_league
from arena.results.store.grades_file import read_grades_file, with_known_version
from arena.results.store.indexes import index_played_tables


def migrate_from_format_2(database: sqlite3.Connection, folder: Path) -> None:
    """Upgrade the store in place. Call this within one transaction, on a store that has been verified."""
    contents = read_contents(CheckedRows(database))
    history = history_of_earlier_format(contents, folder)
    for statement in schema.ADDED_IN_FORMAT_3:
        database.execute(statement)
    database.execute("DELETE FROM tables WHERE state = ?", [PLANNED])
    database.execute("PRAGMA user_version = 3")
    rows = CheckedRows(database)
    for part in SECTIONS_BEFORE_FORMAT_3:
        rows.recompute_checksums(part)
    rows.insert(SCHEDULE, [row for row in contents.table_rows if row.state != SET_ASIDE])
    index_played_tables(rows, [row for row in contents.table_rows if row.state != PLANNED], _forfeits(rows, contents))
    rows.insert(
        GRADING_HISTORY,
        [schema.HistoryRow(number, msgspec.json.encode(entry).decode()) for number, entry in enumerate(history, 1)],
    )


def _forfeits(rows: CheckedRows, contents: StoreContents) -> list[schema.ForfeitRow]:
    game_rows = convert_rows(GAMES, rows.database.execute("SELECT * FROM games WHERE faults != '[]'").fetchall())
    return [
        schema.ForfeitRow(contents.row_ids[game.versions[fault.player]], game.id)
        for game in map(contents.game, game_rows)
        for fault in game.faults
    ]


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
