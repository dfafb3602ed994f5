"""Look up single games, and pages of a version's history, in a store that a run is writing to.

Unlike a `StoreReader`, this never reads the schedule. So an answer costs the same however many games the store holds.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from arena.league.schedule.tables import Table
from arena.referee.logs import GameLogs
from arena.results.store.checksums import BOTS, FORFEITS, LOGS, MEETINGS, SEATINGS, CheckedRows, Row, StorePart
from arena.results.store.contents import BotCatalogue, read_catalogue, read_recording
from arena.results.store.errors import translate_store_errors
from arena.results.store.folder import store_path
from arena.results.store.logs import log_text, read_game_logs
from arena.results.store.records import StoredGame
from arena.results.store.snapshots import LiveStore

_FIRST_PAGE_ROWS = 32
_MAX_PAGE_ROWS = 1024


class Archive:
    """An archive holds every game that was played, whether it still counts or not.

    Each call sees the store as it is at that moment, and works from any thread. The store must be in the current
    format, which it is once a writer has opened it.
    """

    def __init__(self, folder: Path) -> None:
        self._file = LiveStore(store_path(folder).absolute())
        self._last_catalogue: tuple[int, BotCatalogue] | None = None
        self._catalogue_lock = threading.Lock()

    def games(self, ids: Collection[int]) -> list[StoredGame]:
        """Return the played games with these ids, oldest first."""
        with self._file.transaction() as rows:
            return self._catalogue(rows).find_games(rows, ids)

    def events(self, game: StoredGame) -> list[dict[str, Any]]:
        with self._file.transaction() as rows:
            return read_recording(rows, game.table).events(game.id - game.table)

    def games_by_opponent(self, version: str) -> dict[str, int]:
        """Return how many games a version has had with each other version. Its own id maps to all its games."""
        with self._file.transaction() as rows:
            catalogue = self._catalogue(rows)
            meetings = rows.read_keys(MEETINGS, [catalogue.row_ids.get(version, 0)])
        return {catalogue.bots[row.opponent_id].version: row.games for row in meetings}

    def tables(self, version: str, ids: range, newest_first: bool) -> Iterator[Table]:
        """Yield the version's tables that have one of these ids."""
        for catalogue, page in self._pages(SEATINGS, version, ids, newest_first):
            with translate_store_errors(self._file.path):
                tables = [*map(catalogue.table, page)]
            yield from tables

    def forfeited_games(self, version: str, ids: range, newest_first: bool) -> Iterator[int]:
        """Yield the id of each game in this range that the version forfeited."""
        for _, page in self._pages(FORFEITS, version, ids, newest_first):
            yield from (row.game_id for row in page)

    def logs(self, version: str, ids: range, newest_first: bool) -> Iterator[tuple[int, str]]:
        """Yield the id of each game in this range in which the version printed something, with that text."""
        for _, page in self._pages(LOGS, version, ids, newest_first):
            for log in page:
                with translate_store_errors(self._file.path):
                    text = log_text(log)
                yield log.game_id, text

    def game_logs(self, games: Sequence[StoredGame], versions: Collection[str]) -> dict[int, GameLogs]:
        """Map each game's id to what these versions printed in it, by player."""
        with self._file.transaction() as rows:
            row_ids = self._catalogue(rows).row_ids
            # A version that never entered the ladder, such as a rejected upload, has no row.
            return read_game_logs(rows, games, {version: row_ids[version] for version in row_ids.keys() & versions})

    def _pages(
        self, part: StorePart[Row], version: str, ids: range, newest_first: bool
    ) -> Iterator[tuple[BotCatalogue, list[Row]]]:
        """Yield one of a version's lists in pages. They start small, because most callers need only a few rows."""
        count = _FIRST_PAGE_ROWS
        while ids:
            with self._file.transaction() as rows:
                catalogue = self._catalogue(rows)
                page, ids = rows.read_page(part, catalogue.row_ids.get(version, 0), ids, count, newest_first)
            yield catalogue, page
            count = min(2 * count, _MAX_PAGE_ROWS)

    def _catalogue(self, rows: CheckedRows) -> BotCatalogue:
        change_token = rows.change_token(BOTS)
        with self._catalogue_lock:  # After a change, one thread reads the versions for all those that want them.
            if self._last_catalogue is None or self._last_catalogue[0] != change_token:
                self._last_catalogue = (change_token, read_catalogue(rows))
            return self._last_catalogue[1]
