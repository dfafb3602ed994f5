"""Read the ladder's games for the server's pages.

All requests share one snapshot of the store, because a new snapshot has to check every table.
"""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.site.pages import site_assets
from arena.report.site.replay import ReplayRenderer
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server.competition import Competition
from arena.server.public_names import ladder_public_names

_MIN_LIFETIME_SECONDS = 0.5
_LIFETIME_PER_SECOND_OF_READING = 50
"""A snapshot that was slow to take is used for longer."""


class GameArchive:
    def __init__(self, competition: Competition) -> None:
        self._competition = competition
        self._reader = StoreReader(competition.folder)
        self._store = self._reader.snapshot()
        self._expires_at = 0.0
        self._refresh_lock = threading.Lock()
        self._names: tuple[object, Aliases] | None = None
        self.heading = GamePublisher(self._store, self.names()).heading
        self._replays = ReplayRenderer(self.heading)
        self.assets = site_assets(self._replays)
        self.guide_page = self._replays.guide_page()

    def store(self) -> StoreReader:
        """Return the shared snapshot of the store. It may be several seconds old."""
        if time.monotonic() > self._expires_at and self._refresh_lock.acquire(blocking=False):
            try:
                self._refresh()
            finally:
                self._refresh_lock.release()
        return self._store

    def fresh_store(self) -> StoreReader:
        """Take a new snapshot and return it. Use this for something that is stored but is missing from `store()`."""
        with self._refresh_lock:
            self._refresh()
        return self._store

    def names(self) -> Aliases:
        """Return the bots' public names. They are cached until the ladder's bots or the league change."""
        state = (self._competition.lineup.read().change_token, self._competition.config)
        cached = self._names
        if cached is None or cached[0] != state:
            cached = (state, ladder_public_names(self._competition, self._store.settings))
            self._names = cached
        return cached[1]

    def replay(
        self, game: StoredGame, events: list[dict[str, Any]], bot_pages: Mapping[str, str], label: str = ""
    ) -> bytes:
        public_game = GamePublisher(self._store, self.names()).game_with_events(game, events)
        return self._replays.page(replace(public_game, label=label or public_game.label), bot_pages)

    def _refresh(self) -> None:
        started = time.thread_time()
        self._store = self._reader.snapshot()
        cost = time.thread_time() - started
        self._expires_at = time.monotonic() + max(_MIN_LIFETIME_SECONDS, _LIFETIME_PER_SECOND_OF_READING * cost)
