"""Decide what a browser is told of a practice game. Until the game is over, nothing else reaches it.

If several people share the screen, it shows only what all of them see. A person's own view is sent when they ask for
it, at their turn.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.practice.live_game import PersonTurn
from arena.practice.pages import is_played_as_text
from arena.practice.saved_game import SavedGame
from arena.report.site.replay import player_names
from arena.workbench.narration import narrate_visible


def shared_state(game: Game, saved: SavedGame, events: Sequence[Json], turn: PersonTurn | None, since: int) -> Json:
    """Return what everyone at the screen may see. The browser already has the first `since` of the events."""
    names, short_names = player_names(saved.names)
    seen = _seen_by_all(game, events, saved.people, names)
    shown = [event for event in seen if event is not None]
    # A fault's detail quotes the bot's log, which may show its cards.
    faults = [
        {"player": fault.player, "kind": fault.kind, "event": sum(event is not None for event in seen[: fault.event])}
        for fault in saved.faults
    ]
    state: Json = {
        "id": saved.id,
        "players": saved.players,
        "names": names,
        "shortNames": short_names,
        "people": saved.people,
        "lessons": saved.lessons,
        "hasBegun": saved.has_begun,
        "faults": faults,
        "since": min(since, len(shown)),
        "events": shown[since:],
        "turn": turn and {"number": turn.number, "player": turn.player},
        "places": saved.ending and saved.ending.places,
    }
    if turn and len(saved.people) == 1:
        state["turn"] |= _view_and_actions(game, turn, names)
    if saved.ending:
        state["faultDetails"] = [fault.detail for fault in saved.faults]
    return state


def private_turn(game: Game, saved: SavedGame, events: Sequence[Json], turn: PersonTurn) -> Json:
    """Return what only the person whose turn it is may see."""
    names, _ = player_names(saved.names)
    seen = _seen_by_all(game, events, [turn.player], names)
    return {"events": [event for event in seen if event is not None], **_view_and_actions(game, turn, names)}


def _view_and_actions(game: Game, turn: PersonTurn, names: Sequence[str]) -> Json:
    with blaming_game(game.name):
        return {
            "view": turn.view,
            "legal": turn.legal,
            "labels": [game.show_action(action, names) for action in turn.legal],
            "text": game.show_view(turn.view, names) if is_played_as_text(game) else "",
        }


def _seen_by_all(game: Game, events: Sequence[Json], people: Sequence[int], names: Sequence[str]) -> list[Any]:
    """Return each event, or its text, as far as all these people see it alike. It is None if they share nothing."""
    views: list[Sequence[Any]] = []
    with blaming_game(game.name):
        for player in people:
            view = [game.seen_by(event, player) for event in events]
            views.append(narrate_visible(game, view, names) if is_played_as_text(game) else view)
    return [reduce(_common_part, versions) for versions in zip(*views, strict=True)]


def _common_part(first: Any, second: Any) -> Any:
    """Return the JSON value that has what both values have, and None wherever they differ."""
    if first == second:
        return first
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: _common_part(value, second[key]) for key, value in first.items() if key in second}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [*map(_common_part, first, second)]
    return None
