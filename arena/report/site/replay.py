"""Render a game's replay page, and the page "How to play".

docs/reference/game-interface.md says what a game's viewer is given.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from operator import itemgetter
from statistics import mode

import msgspec

from arena.common.text import number_duplicates
from arena.common.types import Json
from arena.games.forecasts import Forecast
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game, describe_opening
from arena.referee.logs import GameLogs, parts_with_latest_move
from arena.report.site.assets import replay_assets
from arena.report.site.names import display_names, shorten_names
from arena.report.site.public import CostlyChoice, Heading, PublicGame
from arena.report.site.rendering import render
from arena.workbench.narration import narrate_visible

GUIDE_PAGE = "how-to-play.html"

_NAME_WIDTHS = (24, 13)
"""Names are shortened to these widths, for a caption and for a phone."""
_ENDS_AN_ELEMENT = re.compile(r"<(?=/script|/style|!--)", re.IGNORECASE)

_MAX_TURNING_POINTS = 6
_MIN_SWING_POINTS = 10
"""A turning point changes an expected result by at least this many percentage points."""
_MIN_GAP_SHARE = 0.025
"""Turning points are this share of the game apart, which is about a marker's width. Of closer ones, the largest wins.
"""


class ReplayRenderer:
    """A replay renderer makes the replay pages and the guide for one league's game."""

    def __init__(self, heading: Heading) -> None:
        self._heading = heading
        self._game = heading.game
        self._viewer = self._game.viewer if self._game else None
        self.assets = replay_assets(heading)
        self._guide = guide_sections(heading.game)

    def guide_page(self) -> bytes:
        # A viewer that draws no guide was written for a replay's page, and may fail on any other.
        is_illustrated = self._game and "illustrateGuide" in self.assets["viewer.js"]
        return self._render(GUIDE_PAGE, root="", rules=self._game.rules if self._game and is_illustrated else None)

    def page(
        self,
        game: PublicGame,
        bot_pages: Mapping[str, str] | None = None,
        *,
        choices: Sequence[CostlyChoice] = (),
        logs: GameLogs | None = None,
        home: str = "../index.html",
    ) -> bytes:
        """Return a game's page for the site. Without `bot_pages`, return a page that needs no other files.

        A page with `logs` is private. `home` is the address that the page's heading links to.
        """
        inline = None
        if bot_pages is None:
            inline = {name: _ENDS_AN_ELEMENT.sub(r"<\\", text) for name, text in self.assets.items()}
        names, short_names = player_names(game.bots, bot_pages or ())
        replay = {
            "names": names,
            "shortNames": short_names,
            "people": game.people,
            "places": game.places,
            "faults": [asdict(forfeit) for forfeit in game.forfeits],
            "rules": self._game.rules if self._game and self._viewer else None,
            "forecasts": game.forecasts,
            "turningPoints": turning_points(game.forecasts, len(game.events)),
            "costlyChoices": [asdict(choice) for choice in choices],
            "log": _log_entries(logs or {}, len(game.events)),
            **_pack_views(*self._views(game.events, names)),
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
            home=home,
        )

    def _render(self, template: str, **values: object) -> bytes:
        heading = self._heading
        shared = {"league": heading.league, "game_title": heading.game_title, "measures_luck": heading.measures_luck}
        return render(template, **shared, guide=self._guide, **values)

    def _views(self, events: Sequence[Json], names: Sequence[str]) -> list[Sequence[object]]:
        """Return the game with nothing hidden, followed by the game as each player saw it.

        Each view is a list of events if the game has a graphical viewer, and otherwise a list of texts.
        """
        game = self._game
        if game is None:
            return [[describe_plainly(event, names) for event in events]]
        with blaming_game(game.name):
            views: list[Sequence[Json | None]] = [events]
            views += [[game.seen_by(event, player) for event in events] for player in range(len(names))]
            return [view if self._viewer else narrate_visible(game, view, names) for view in views]


def player_names(players: Sequence[str], others: Iterable[str] = ()) -> tuple[list[str], list[tuple[str, ...]]]:
    """Return the name to show for each player, and each name's shorter forms."""
    forms = _name_forms(frozenset([*players, *others]))
    names, *short_names = [number_duplicates([form[player] for player in players]) for form in forms]
    return names, list(zip(*short_names, strict=True))


def _log_entries(logs: GameLogs, moves: int) -> list[Json]:
    """Return what the players printed, in the order of the moves. An entry from between two turns has no move."""
    entries = []
    for player, latest_move, (move, text) in parts_with_latest_move(logs):
        entries.append((latest_move, {"player": player, "move": min(move, moves) or None, "text": text}))
    return [entry for _, entry in sorted(entries, key=itemgetter(0))]


@lru_cache(maxsize=1)
def _name_forms(names: frozenset[str]) -> list[dict[str, str]]:
    """Return mappings from each name to its full form, and then to its form for each of the shorter widths.

    Give all the league's names, so that a short form cannot be mistaken for a bot that is not at this table.
    """
    sorted_names = sorted(names)
    return [display_names(sorted_names), *(shorten_names(sorted_names, width) for width in _NAME_WIDTHS)]


def guide_sections(game: Game | None) -> list[tuple[str, str]]:
    if game is None:
        return []
    with blaming_game(game.name):
        sections = [(str(heading), str(text)) for heading, text in game.how_to_play()]
    return [*sections, ("The opening", describe_opening(game))] if game.opening_decisions else sections


def _pack_views(whole: Sequence[object], *views: Sequence[object]) -> Json:
    """Pack the whole game and each player's view of it into compact JSON.

    `pool` has each distinct event once, and `whole` has the game as indexes into the pool. `usual` has the differences
    from `whole` that most players' views share. Each of `views` has one player's differences from that usual view.
    """
    indexes: dict[bytes, int] = {}
    pool: list[object] = []

    def index_of(item: object) -> int:
        index = indexes.setdefault(msgspec.json.encode(item), len(pool))
        if index == len(pool):
            pool.append(item)
        return index

    whole_indexes = [index_of(item) for item in whole]
    view_indexes = []
    for view in views:
        view_indexes.append(
            [whole_indexes[move] if item == whole[move] else index_of(item) for move, item in enumerate(view)]
        )
    usual = [mode(indexes_at_move) for indexes_at_move in zip(*view_indexes, strict=True)] or whole_indexes
    return {
        "pool": pool,
        "whole": whole_indexes,
        "usual": _differences(usual, whole_indexes),
        "views": [_differences(view, usual) for view in view_indexes],
    }


def _differences(indexes: Sequence[int], base: Sequence[int]) -> dict[int, int]:
    return {move: index for move, index in enumerate(indexes) if index != base[move]}


def turning_points(forecasts: Sequence[Forecast], moves: int) -> list[int]:
    """Return the indexes, in order, of the few forecasts at which the expected results changed most."""
    swings = {}
    for index in range(1, len(forecasts)):
        result_pairs = zip(forecasts[index].results, forecasts[index - 1].results, strict=True)
        swings[index] = max(abs(after - before) for after, before in result_pairs)
    chosen: list[int] = []
    for index in sorted(swings, key=lambda index: -swings[index]):
        if len(chosen) == _MAX_TURNING_POINTS or swings[index] < _MIN_SWING_POINTS:
            break
        if all(abs(forecasts[index].move - forecasts[other].move) > _MIN_GAP_SHARE * moves for other in chosen):
            chosen.append(index)
    return sorted(chosen)
