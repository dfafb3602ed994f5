"""The ladder's games, for pages. All requests share one reading, because a new one checks every table."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.site.pages import site_assets
from arena.report.site.replay import Replays
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server.competition import Competition
from arena.server.public_names import names_on_the_ladder

_LEAST_AGE, _AGE_FOR_A_SECOND_OF_READING = 0.5, 50


class Archive:
    def __init__(self, competition: Competition) -> None:
        self._competition, self._reader = competition, StoreReader(competition.folder)
        self._store, self._good_until = self._reader.snapshot(), 0.0
        self._renewing = threading.Lock()
        self._names: tuple[object, Aliases] | None = None
        self.heading = GamePublisher(self._store, self.names()).heading
        self._replays = Replays(self.heading)
        self.assets = site_assets(self._replays)
        self.guide_page = self._replays.guide_page()

    def store(self) -> StoreReader:
        """It may be some seconds old."""
        if time.monotonic() > self._good_until and self._renewing.acquire(blocking=False):
            try:
                self._renew()
            finally:
                self._renewing.release()
        return self._store

    def fresh_store(self) -> StoreReader:
        """For something that is known to be stored, and that `store` lacks."""
        with self._renewing:
            self._renew()
        return self._store

    def names(self) -> Aliases:
        state, known = (self._competition.lineup.read().mark, self._competition.terms), self._names
        if known is None or known[0] != state:
            self._names = known = state, names_on_the_ladder(self._competition, self._store.settings)
        return known[1]

    def replay(
        self, game: StoredGame, events: list[dict[str, Any]], bot_pages: Mapping[str, str], label: str = ""
    ) -> bytes:
        public = GamePublisher(self._store, self.names()).played(game, events)
        return self._replays.page(replace(public, label=label or public.label), bot_pages)

    def _renew(self) -> None:
        started = time.thread_time()
        self._store = self._reader.snapshot()
        cost = time.thread_time() - started
        self._good_until = time.monotonic() + max(_LEAST_AGE, _AGE_FOR_A_SECOND_OF_READING * cost)
