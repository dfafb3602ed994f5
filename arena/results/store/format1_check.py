"""Checks a store against itself, as it has no checksums. Every rule here holds of all that release 1.0 writes."""

from arena.results.store.checksums import IN_FORMAT_1, CheckedRows
from arena.results.store.contents import Contents
from arena.results.store.database import check_structure
from arena.results.store.format1_games import check_games, check_logs
from arena.results.store.format1_league import check_league


def crosscheck(rows: CheckedRows, contents: Contents) -> None:
    for part in IN_FORMAT_1:  # One by one, because the cache may be in any state.
        check_structure(rows.database, f"integrity_check({part.name})")
    check_league(contents)
    check_games(rows, contents)
    check_logs(rows, contents)
