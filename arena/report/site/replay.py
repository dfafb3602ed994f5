"""Makes a game's page, and "How to play". docs/reference/game-interface.md says what a game's viewer is given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from statistics import mode
from typing import Any

import msgspec

from arena.common.text import distinguished
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game
from arena.report.site.assets import replay_assets
from arena.report.site.names import legible, shortened
from arena.report.site.public import Heading, PublicGame
from arena.report.site.rendering import render
from arena.report.site.turning_points import turning_points

Json = dict[str, Any]

GUIDE_PAGE = "how-to-play.html"

_NAME_WIDTHS = (24, 13)
"""For a caption, and for a phone."""
_ENDS_AN_ELEMENT = re.compile(r"<(?=/script|/style|!--)", re.IGNORECASE)


class Replays:
    def __init__(self, heading: Heading) -> None:
        self._heading, self._game = heading, heading.game
        self._viewer = self._game.viewer if self._game else None
        self.assets = replay_assets(heading)
        self._guide = _guide_of(heading.game)

    def guide_page(self) -> bytes:
        # A viewer that draws no guide was written for a replay's page, and may fail on any other.
        is_illustrated = self._game and "illustrateGuide" in self.assets["viewer.js"]
        return self._render(GUIDE_PAGE, root="", rules=self._game.rules if self._game and is_illustrated else None)

    def page(self, game: PublicGame, bot_pages: Mapping[str, str] | None = None) -> bytes:
        """A page of the site or, without `bot_pages`, one that stands alone."""
        inline = None
        if bot_pages is None:
            inline = {name: _ENDS_AN_ELEMENT.sub(r"<\\", text) for name, text in self.assets.items()}
        forms = _forms_of(frozenset([*game.bots, *(bot_pages or ())]))
        names, *short_names = (distinguished([form[bot] for bot in game.bots]) for form in forms)
        replay = {
            "names": names,
            "shortNames": [*zip(*short_names, strict=True)],
            "places": game.places,
            "faults": [*map(asdict, game.forfeits)],
            "rules": self._game.rules if self._game and self._viewer else None,
            "forecasts": game.forecasts,
            "turningPoints": turning_points(game.forecasts, len(game.events)),
            **_packed(*self._tellings(game.events, names)),
        }
        return self._render(
            "replay.html",
            label=game.label,
            bots=game.bots,
            letters=[chr(ord("A") + player) for player in range(len(names))],
            replay=replay,
            inline=inline,
            bot_pages=bot_pages or {},
            root="../",
        )

    def _render(self, template: str, **values: object) -> bytes:
        heading = self._heading
        shared = {"league": heading.league, "game_title": heading.game_title, "measures_luck": heading.measures_luck}
        return render(template, **shared, guide=self._guide, **values)

    def _tellings(self, events: Sequence[Json], names: Sequence[str]) -> list[Sequence[object]]:
        """The game with nothing hidden, then as each player saw it: events for a graphical viewer, or else texts."""
        game = self._game
        if game is None:
            return [[describe_plainly(event, names) for event in events]]
        with blaming_game(game.name):
            views: list[Sequence[Json | None]] = [events]
            views += [[game.seen_by(event, player) for event in events] for player in range(len(names))]
            return [view if self._viewer else _narrated(game, view, names) for view in views]


@lru_cache(maxsize=1)
def _forms_of(names: frozenset[str]) -> list[dict[str, str]]:
    """In full, and then shorter. A short form must not fit a classmate who is not at this table, either."""
    in_order = sorted(names)
    return [legible(in_order), *(shortened(in_order, width) for width in _NAME_WIDTHS)]


def _guide_of(game: Game | None) -> list[tuple[str, str]]:
    if game is None:
        return []
    with blaming_game(game.name):
        return [(str(heading), str(text)) for heading, text in game.how_to_play()]


def _narrated(game: Game, events: Sequence[Json | None], names: Sequence[str]) -> list[str | None]:
    seen = {index: event for index, event in enumerate(events) if event is not None}
    texts = dict(zip(seen, game.narrate(list(seen.values()), names), strict=True))
    return [texts.get(index) or None for index in range(len(events))]


def _packed(whole: Sequence[object], *views: Sequence[object]) -> Json:
    """Each distinct event once, and the game as indexes into those. `usual` has the differences that most players'
    views share, and each of `views` has that player's further ones.
    """
    indexes: dict[bytes, int] = {}
    pool: list[object] = []

    def index_of(item: object) -> int:
        index = indexes.setdefault(msgspec.json.encode(item), len(pool))
        if index == len(pool):
            pool.append(item)
        return index

    game = [*map(index_of, whole)]
    seen = [[game[at] if item == whole[at] else index_of(item) for at, item in enumerate(view)] for view in views]
    usual = [mode(each) for each in zip(*seen, strict=True)] or game
    return {
        "pool": pool,
        "whole": game,
        "usual": _differences(usual, game),
        "views": [_differences(view, usual) for view in seen],
    }


def _differences(indexes: Sequence[int], base: Sequence[int]) -> dict[int, int]:
    return {at: index for at, index in enumerate(indexes) if index != base[at]}
