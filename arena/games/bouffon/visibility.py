"""Hide what a player may not see in an event: the other hands at a deal, and the cards that others draw."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def seen_by(event: dict[str, Any], player: int) -> dict[str, Any]:
    kind = event["type"]
    if kind == "draw":
        return event if event["player"] == player else {**event, "card": None}
    if kind == "deal":
        hands = [None] * len(event["hands"])
        hands[player] = event["hands"][player]
        return {**event, "hands": hands}
    return event
