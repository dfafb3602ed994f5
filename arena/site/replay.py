"""Makes a game's page. docs/report.md says what a game's own viewer is given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import GameError
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game
from arena.site.public import Heading, PublicGame
from arena.site.rendering import STATIC, render
from arena.text import distinguished

Json = dict[str, Any]

_PLAYER_FILES = ("base.css", "player.css", "player.js")
_VIEWER_FILES = ("viewer.css", "viewer.js")
_ENDS_AN_ELEMENT = re.compile(r"<(?=/script|/style|!--)", re.IGNORECASE)


class Replays:
    def __init__(self, heading: Heading) -> None:
        self._heading, self._game = heading, heading.game
        self._viewer = self._game.viewer if self._game else None

    def assets(self) -> dict[str, str]:
        """The styles and scripts that a game's page needs, by file name."""
        viewer = Path(self._viewer) if self._viewer else STATIC / "text"
        try:
            own = {name: (viewer / name).read_text(encoding="utf-8") for name in _VIEWER_FILES}
        except (OSError, UnicodeError) as error:
            needed = " and ".join(_VIEWER_FILES)
            raise GameError(
                f"Cannot read the viewer of {self._heading.game_title}: {error}. It needs {needed}, in UTF-8."
            ) from None
        return {name: (STATIC / name).read_text(encoding="utf-8") for name in _PLAYER_FILES} | own

    def page(self, game: PublicGame, bot_pages: Mapping[str, str] | None = None) -> bytes:
        """A page of the site or, without `bot_pages`, one that stands alone."""
        inline = None
        if bot_pages is None:
            inline = {name: _ENDS_AN_ELEMENT.sub(r"<\\", text) for name, text in self.assets().items()}
        replay = {
            "names": distinguished(game.bots),
            "places": game.places,
            "faults": [*map(asdict, game.forfeits)],
            "rules": self._game.rules if self._game and self._viewer else None,
            **_packed(*self._tellings(game)),
        }
        return render(
            "replay.html",
            league=self._heading.league,
            label=game.label,
            bots=game.bots,
            replay=replay,
            inline=inline,
            bot_pages=bot_pages or {},
            root="../",
        )

    def _tellings(self, public: PublicGame) -> list[Sequence[object]]:
        """The game with nothing hidden, then as each player saw it: events for a graphical viewer, or else texts."""
        game, events, names = self._game, public.events, distinguished(public.bots)
        if game is None:
            return [[describe_plainly(event, names) for event in events]]
        with blaming_game(game.name):
            views: list[Sequence[Json | None]] = [events]
            views += [[game.seen_by(event, player) for event in events] for player in range(len(names))]
            return [view if self._viewer else _narrated(game, view, names) for view in views]


def _narrated(game: Game, events: Sequence[Json | None], names: Sequence[str]) -> list[str | None]:
    seen = {index: event for index, event in enumerate(events) if event is not None}
    texts = dict(zip(seen, game.narrate(list(seen.values()), names), strict=True))
    return [texts.get(index) or None for index in range(len(events))]


def _packed(whole: Sequence[object], *views: Sequence[object]) -> Json:
    """Each distinct event once, the game as indexes into those, and each player's view as its differences."""
    indexes: dict[bytes, int] = {}
    pool: list[object] = []

    def index_of(item: object) -> int:
        index = indexes.setdefault(msgspec.json.encode(item), len(pool))
        if index == len(pool):
            pool.append(item)
        return index

    return {
        "pool": pool,
        "whole": [*map(index_of, whole)],
        "views": [{at: index_of(item) for at, item in enumerate(view) if item != whole[at]} for view in views],
    }
