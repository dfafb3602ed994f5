"""Checks a whole store, before anything is written into it."""

from arena.results.store.checksums import RESULTS, CheckedRows
from arena.results.store.database import check_structure


def verify_store(rows: CheckedRows) -> None:
    """Format 1 has no checksums, and needs `crosscheck` as well."""
    check_structure(rows.database, "quick_check(1)")
    if rows.format > 1:
        check_structure(rows.database, "integrity_check(logs)")  # The quick check compares no index with its rows.
        for part in RESULTS:
            rows.verify(part)
