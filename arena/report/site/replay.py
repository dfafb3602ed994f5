"""Makes a game's page, and "How to play". docs/reference/game-interface.md says what a game's viewer is given."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from statistics import mode

import msgspec

from arena.common.errors import GameError
from arena.common.text import distinguished
from arena.common.types import Json
from arena.games.forecasts import Forecast
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game
from arena.report.site.names import legible, shortened
from arena.report.site.public import Heading, PublicGame
from arena.report.site.rendering import STATIC, render

GUIDE_PAGE = "how-to-play.html"

_NAME_WIDTHS = (24, 13)
"""For a caption, and for a phone."""
_ENDS_AN_ELEMENT = re.compile(r"<(?=/script|/style|!--)", re.IGNORECASE)

_OWN = {
    "base.css": ("base.css",),
    "guide.css": ("marks.css", "guide.css"),
    "guide.js": ("guide.js",),
    "player.css": ("player/frame.css", "player/outlook.css", "player/panels.css"),
    "player.js": (
        "guide.js",
        "player/elements.js",
        "player/address.js",
        "player/outlook.js",
        "player/playback.js",
        "player/controls.js",
    ),
}
_VIEWER_FILES = ("viewer.css", "viewer.js")
_VIEWER_PARTS = "viewer.d"

_MOST = 6
_LEAST_SWING = 10
"""In points of a result. A smaller one is not worth stopping for."""
_LEAST_GAP = 0.025
"""As a share of the game: about the width of a mark. A run of swings is told by its largest."""


class Replays:
    def __init__(self, heading: Heading) -> None:
        self._heading, self._game = heading, heading.game
        self._viewer = self._game.viewer if self._game else None
        self.assets = _replay_assets(heading)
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


def _replay_assets(heading: Heading) -> dict[str, str]:
    """Return the styles and scripts by file name. Each is joined from small files, so that a page asks for few."""
    assets = {name: _joined(STATIC / part for part in parts) for name, parts in _OWN.items()}
    assets["player.js"] = f"(() => {{\n{assets['player.js']}}})();\n"  # A viewer may use any name for its own.
    viewer = Path(heading.game.viewer) if heading.game and heading.game.viewer else STATIC / "text"
    try:
        for path in (viewer / name for name in _VIEWER_FILES):
            assets[path.name] = _joined([*sorted(viewer.glob(f"{_VIEWER_PARTS}/[!.]*{path.suffix}")), path])
    except (OSError, UnicodeError) as error:
        needed = " and ".join(_VIEWER_FILES)
        raise GameError(
            f"Cannot read the viewer of {heading.game_title}: {error}. It needs {needed}, in UTF-8."
        ) from None
    return assets


def _joined(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def turning_points(forecasts: Sequence[Forecast], moves: int) -> list[int]:
    """Return the indexes, in order, of the few forecasts at which the expected results changed most."""
    swings = {
        at: max(abs(now - then) for now, then in zip(forecasts[at].results, forecasts[at - 1].results, strict=True))
        for at in range(1, len(forecasts))
    }
    chosen: list[int] = []
    for at in sorted(swings, key=lambda at: -swings[at]):
        if len(chosen) == _MOST or swings[at] < _LEAST_SWING:
            break
        if all(abs(forecasts[at].move - forecasts[other].move) > _LEAST_GAP * moves for other in chosen):
            chosen.append(at)
    return sorted(chosen)
