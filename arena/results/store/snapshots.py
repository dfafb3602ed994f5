"""Opens a store for each reading, and checks its contents once for as long as they stay the same."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.results.store.checksums import BOTS, LEAGUE, SET_ASIDE_TABLES, TABLES, CheckedRows, Part
from arena.results.store.contents import Contents, read_contents
from arena.results.store.database import connect
from arena.results.store.failures import explaining_failures
from arena.results.store.format1_check import crosscheck

_IN_CONTENTS: tuple[Part[Any], ...] = (LEAGUE, BOTS, TABLES, SET_ASIDE_TABLES)


class LiveStore:
    """Follows a store as a run writes to it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checked: tuple[list[int], Contents] | None = None

    @contextmanager
    def transaction(self) -> Iterator[CheckedRows]:
        """Keep it short, and yield nothing from within it: on a shared disk a reader holds up the writer."""
        with explaining_failures(self.path), closing(connect(self.path)) as database:
            database.execute("BEGIN")
            yield CheckedRows(database)

    def mark(self) -> list[int]:
        """It changes whenever the contents do."""
        with self.transaction() as rows:
            return [*map(rows.fingerprint, _IN_CONTENTS)]

    def snapshot(self) -> "Snapshot":
        file_id = _file_id(self.path)
        with self.transaction() as rows:
            fingerprint = [*map(rows.fingerprint, _IN_CONTENTS)]
            checked = self._checked
            if checked is None or checked[0] != fingerprint:
                contents = read_contents(rows)
                if rows.format == 1:
                    crosscheck(rows, contents)
                self._checked = checked = fingerprint, contents
        return Snapshot(self.path, file_id, checked[1])


class Snapshot(LiveStore):
    """Stays at one moment, without holding a connection."""

    def __init__(self, path: Path, file_id: int | None, contents: Contents) -> None:
        super().__init__(path)
        self._file_id = file_id
        self.contents = contents

    @contextmanager
    def transaction(self) -> Iterator[CheckedRows]:
        with super().transaction() as rows:
            if _file_id(self.path) != self._file_id:
                raise InputError(f"A new run replaced {self.path} while it was being read. Run the command again.")
            yield rows

    def snapshot(self) -> "Snapshot":
        return self


def _file_id(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
