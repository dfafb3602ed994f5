"""Read the ladder's games for the server's pages."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.site.pages import site_assets
from arena.report.site.replay import ReplayRenderer
from arena.results.store.archive import Archive
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server.competition import Competition
from arena.server.public_names import ladder_public_names


class GameArchive:
    def __init__(self, competition: Competition) -> None:
        self._competition = competition
        store = StoreReader(competition.folder)
        self._settings = store.settings
        self.stored = Archive(competition.folder)
        self._names: tuple[object, Aliases] | None = None
        self._names_lock = threading.Lock()
        self.heading = GamePublisher(store, self.names()).heading
        self._replays = ReplayRenderer(self.heading)
        self.assets = site_assets(self._replays)
        self.guide_page = self._replays.guide_page()

    def names(self) -> Aliases:
        """Return the bots' public names. They are cached until the ladder's bots or the league change."""
        state = (self._competition.lineup.read().change_token, self._competition.config)
        with self._names_lock:
            if self._names is None or self._names[0] != state:
                self._names = (state, ladder_public_names(self._competition, self._settings))
            return self._names[1]

    def replay(
        self, game: StoredGame, events: list[dict[str, Any]], bot_pages: Mapping[str, str], label: str = ""
    ) -> bytes:
        public_game = GamePublisher(StoreReader(self._competition.folder), self.names()).game_with_events(game, events)
        return self._replays.page(replace(public_game, label=label or public_game.label), bot_pages)
