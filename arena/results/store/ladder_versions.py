"""Read which versions are on a ladder.

This does not read the ladder's schedule, which changes all the time and takes longer to check.
"""

import threading
from dataclasses import dataclass
from pathlib import Path

from arena.results.store.checksums import BOTS
from arena.results.store.contents import read_catalogue
from arena.results.store.folder import store_path
from arena.results.store.records import StoredBot
from arena.results.store.snapshots import LiveStore


@dataclass(frozen=True)
class LadderVersions:
    """This holds a ladder's versions by id: all that are stored, and those that are currently entered."""

    change_token: int
    """This number changes whenever the versions do."""
    versions: dict[str, StoredBot]
    entered: dict[str, StoredBot]


class LadderVersionsReader:
    """This reader decodes the versions again only when they have changed."""

    def __init__(self, folder: Path) -> None:
        self._file = LiveStore(store_path(folder).absolute())
        self._last: LadderVersions | None = None
        self._lock = threading.Lock()

    def read(self) -> LadderVersions:
        with self._file.transaction() as rows:
            change_token = rows.change_token(BOTS)
            with self._lock:  # After a change, one thread reads the versions for all those that want them.
                if self._last is None or self._last.change_token != change_token:
                    catalogue = read_catalogue(rows)
                    versions = {bot.version: bot for bot in catalogue.bots.values()}
                    entered = {bot.version: bot for bot in catalogue.current.values()}
                    self._last = LadderVersions(change_token, versions, entered)
                return self._last
