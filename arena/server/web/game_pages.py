"""Hold what the server's pages about games need: the stored games, their public names, and the renderers."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.practice.pages import PracticePages
from arena.referee.logs import GameLogs
from arena.report.aliases import Aliases
from arena.report.games import GamePublisher
from arena.report.site.pages import site_assets
from arena.report.site.public import CostlyChoice
from arena.report.site.replay import ReplayRenderer
from arena.results.store.archive import Archive
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.server.competition import Competition
from arena.server.public_names import ladder_public_names


class GamePages:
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
        self.practice_pages = None
        if self.heading.game:
            self.game_spec = store.game_spec()
            self.practice_pages = PracticePages(self.heading.league, self.heading.game)
            self.assets |= self.practice_pages.assets
        self.guide_page = self._replays.guide_page()

    def names(self) -> Aliases:
        """Return the bots' public names. They are cached until the ladder's bots or the league change."""
        state = (self._competition.ladder_versions.read().change_token, self._competition.config)
        with self._names_lock:
            if self._names is None or self._names[0] != state:
                self._names = (state, ladder_public_names(self._competition, self._settings))
            return self._names[1]

    def replay(
        self,
        game: StoredGame,
        events: list[dict[str, Any]],
        bot_pages: Mapping[str, str],
        logs: GameLogs,
        choices: Sequence[CostlyChoice] = (),
        label: str = "",
    ) -> bytes:
        """Return a game's page. `logs` and `choices` must be only those that the viewer may read."""
        public_game = GamePublisher(StoreReader(self._competition.folder), self.names()).game_with_events(game, events)
        labelled = replace(public_game, label=label or public_game.label)
        return self._replays.page(labelled, bot_pages, choices=choices, logs=logs)
