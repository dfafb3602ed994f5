"""Open a store for each read, and check its contents again only when they have changed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.results.store.checksums import BOTS, LEAGUE, SCHEDULE, SET_ASIDE_TABLES, TABLES, CheckedRows, StorePart
from arena.results.store.contents import StoreContents, read_contents
from arena.results.store.database import connect
from arena.results.store.errors import translate_store_errors
from arena.results.store.format1_check import check_format1_store

_CONTENT_PARTS: tuple[StorePart[Any], ...] = (LEAGUE, BOTS, SCHEDULE, SET_ASIDE_TABLES)
_CONTENT_PARTS_BEFORE_FORMAT_3: tuple[StorePart[Any], ...] = (LEAGUE, BOTS, TABLES, SET_ASIDE_TABLES)


class _CheckedContents(NamedTuple):
    token: list[int]
    contents: StoreContents


class LiveStore:
    """A live store always shows the latest state of a store, to which a run may be writing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checked: _CheckedContents | None = None

    @contextmanager
    def transaction(self) -> Iterator[CheckedRows]:
        """Open the store for one read transaction.

        Keep the transaction short, and do not yield from inside it, because on a shared disk a reader blocks the
        writer.
        """
        with translate_store_errors(self.path), closing(connect(self.path)) as database:
            database.execute("BEGIN")
            yield CheckedRows(database)

    def change_token(self) -> list[int]:
        """Return a value that changes whenever the settings, the bots or the tables do."""
        with self.transaction() as rows:
            return _change_token(rows)

    def snapshot(self) -> "StoreSnapshot":
        file_id = _file_id(self.path)
        with self.transaction() as rows:
            token = _change_token(rows)
            checked = self._checked
            if checked is None or checked.token != token:
                contents = read_contents(rows)
                if rows.format == 1:
                    check_format1_store(rows, contents)
                self._checked = checked = _CheckedContents(token, contents)
        return StoreSnapshot(self.path, file_id, checked.contents)


class StoreSnapshot(LiveStore):
    """A snapshot keeps the store's contents as they were at one moment, without holding a connection."""

    def __init__(self, path: Path, file_id: int | None, contents: StoreContents) -> None:
        super().__init__(path)
        self._file_id = file_id
        self.contents = contents

    @contextmanager
    def transaction(self) -> Iterator[CheckedRows]:
        with super().transaction() as rows:
            if _file_id(self.path) != self._file_id:
                raise InputError(f"A new run replaced {self.path} while it was being read. Run the command again.")
            yield rows

    def snapshot(self) -> "StoreSnapshot":
        return self


def _change_token(rows: CheckedRows) -> list[int]:
    return [
        rows.change_token(part) for part in (_CONTENT_PARTS if rows.format >= 3 else _CONTENT_PARTS_BEFORE_FORMAT_3)
    ]


def _file_id(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
