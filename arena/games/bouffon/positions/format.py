"""A state as the JSON of docs/reference/simulate.md."""

from typing import Any

from arena.games.bouffon.actions import DRAW, Action
from arena.games.bouffon.state import BouffonState

Json = dict[str, Any]

UNORDERED = ("hands[]", "pile", "trick.cards", "moves.triggered")

_AS_IN_A_VIEW = ("drawn", "top", "trick", "order", "finished", "tokens", "moves")
_MATTERS_AT_A_SWAP = ("player", "phase", "round", "finished", "tokens", "moves")


def position_of(state: BouffonState) -> Json:
    view = state.view(0)
    return {
        "player": state.player,
        "phase": view["phase"],
        "round": state.round,
        "hands": [*map(list, state.hands)],
        "pile": sorted(state.pile.shuffled),
        "bottom": state.pile.bottom[:],
        **{key: view[key] for key in _AS_IN_A_VIEW},
    }


def required_of(state: BouffonState) -> Json:
    """What a simulator must get right. Cards that can no longer be played are left out."""
    if state.player is None:
        return {"player": None, "tokens": state.tokens[:], "places": state.places()}
    position = position_of(state)
    if state.moves is not None:
        return {key: position[key] for key in _MATTERS_AT_A_SWAP}
    del position["moves"]
    return position


def chance_in(before: BouffonState, action: Action, after: BouffonState) -> Json:
    """It always has a deal, so that it does not give away whether the round ends."""
    if after.round > before.round:
        dealt = after
    else:
        dealt = before.copy()
        dealt.deal()
    card = after.events[-1]["card"] if action is DRAW and before.pile.shuffled else None
    return {"card": card, "deal": [*map(list, dealt.hands)]}
