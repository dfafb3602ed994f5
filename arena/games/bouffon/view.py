"""Define the typed view that a Python bot receives. docs/reference/protocol.md says what each field means."""

from __future__ import annotations

from arena.games.bouffon.actions import action_from_wire
from arena.games.bouffon.rules import Rules
from arena.games.dialect import Dialect, JsonRecord, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Top(JsonRecord):
    """The top is the play that has to be beaten in the current trick."""

    player: int
    size: int
    value: int


class Trick(JsonRecord):
    number: int
    leader: int
    cards: list[int]
    to_act: list[int]
    sequence: list[int]
    """The sequence has the cards in the order played. It is present only under `returned_cards: bottom`."""


class BoardMoves(JsonRecord):
    to_move: list[int]
    triggered: list[int]
    crossed: list[int]
    next_order: list[int]


class View(Turn):
    """A view is what a player of Le Bouffon du Roi can see.

    `hand_sizes` and `tokens` have one item for each player. The card 0 is the joker.
    """

    __slots__ = ("round_events",)

    round_events: tuple[dict[str, Any], ...]
    """The player has seen these events in this round, from its deal on."""
    rules: Rules
    you: int
    phase: str
    round: int
    hand: list[int]
    hand_sizes: list[int]
    pile: int
    drawn: bool
    top: Top | None
    trick: Trick | None
    order: list[int]
    finished: list[int]
    tokens: list[int]
    moves: BoardMoves | None


class BouffonDialect(Dialect):
    def rules(self, fields: dict[str, Any]) -> Rules:
        return Rules(fields)

    def view(self, fields: dict[str, Any]) -> View:
        view = View(fields)
        view.round_events = ()
        if top := fields["top"]:
            view.top = Top(top)
        if trick := fields["trick"]:
            view.trick = Trick(trick)
        else:
            view.moves = BoardMoves(fields["moves"])
        return view

    def actions(self, legal: list[dict[str, Any]]) -> list[Any]:
        return [*map(action_from_wire, legal)]

    def remember(self, view: View, earlier: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
        view.round_events = (*earlier, *view.events)
        if not earlier or earlier[0].get("round") != view.round:
            view.round_events = since_the_last_deal(view.round_events)
        return view.round_events


def since_the_last_deal(events: Sequence[dict[str, Any]]) -> tuple[dict[str, Any], ...]:
    """Return the last deal and the events after it. Return nothing if there is no deal."""
    for index in reversed(range(len(events))):
        if events[index]["type"] == "deal":
            return tuple(events[index:])
    return ()


DIALECT = BouffonDialect()
"""The SDK finds the dialect by this name: see `dialect_for`."""
