"""Checks a store against itself, as it has no checksums. Every rule here holds of all that release 1.0 writes."""

from arena.store.checksums import IN_FORMAT_1, CheckedRows
from arena.store.contents import Contents
from arena.store.database import check_structure
from arena.store.format1.games import check_games, check_logs
from arena.store.format1.league import check_league


def crosscheck(rows: CheckedRows, contents: Contents) -> None:
    for part in IN_FORMAT_1:  # One by one, because the cache may be in any state.
        check_structure(rows.database, f"integrity_check({part.name})")
    check_league(contents)
    check_games(rows, contents)
    check_logs(rows, contents)
