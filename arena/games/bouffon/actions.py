"""Actions, and which plays a hand allows."""

from __future__ import annotations

from functools import cache, lru_cache

from arena.games.bouffon.rules import JOKER, MAX_PLAY, MAX_PLAYERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Action(dict[str, "Any"]):
    """An action: the protocol's JSON object, with its fields as attributes too. Each exists once: never change one."""

    __slots__ = ("_events", "_hash", "cards", "jokers", "size", "target", "type", "value")

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.type: str = fields["type"]
        """One of "play", "pass", "draw" and "swap"."""
        self.cards: tuple[int, ...] = tuple(fields.get("cards", ()))
        self.value: int = fields.get("value", 0)
        self.size = len(self.cards)
        self.jokers = self.cards.count(JOKER)
        self.target: int = fields.get("with", -1)
        """The other player in a swap."""
        self._events = [{"type": self.type, "player": player, **fields} for player in range(MAX_PLAYERS)]
        # Numbers only, so that a set of actions has the same order under any hash seed.
        self._hash = hash((self.type == "draw", self.cards, self.value, self.target))

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        """Copying or unpickling gives the one instance back, because the rules compare actions by identity."""
        return action_from_wire, (dict(self),)


PASS = Action(type="pass")
DRAW = Action(type="draw")
SWAPS = [Action(type="swap", **{"with": player}) for player in range(MAX_PLAYERS)]


@cache
def play_action(value: int, size: int, jokers: int) -> Action:
    return Action(type="play", cards=[JOKER] * jokers + [value] * (size - jokers), value=value)


def action_from_wire(fields: dict[str, Any]) -> Action:
    kind = fields["type"]
    if kind == "play":
        cards = fields["cards"]
        return play_action(fields["value"], len(cards), cards.count(JOKER))
    return PASS if kind == "pass" else DRAW if kind == "draw" else SWAPS[fields["with"]]


@lru_cache(maxsize=1 << 16)
def leads(hand: tuple[int, ...], joker_top: int) -> tuple[Action, ...]:
    """Every play that a leader can make, by value, then size, then jokers used."""
    jokers = hand.count(JOKER)
    plays: list[Action] = []
    for value in _values(hand[jokers:], jokers, 0, joker_top):
        plays += _plays(value, hand.count(value), jokers if value <= joker_top else 0, 1, MAX_PLAY)
    return tuple(plays)


@lru_cache(maxsize=1 << 16)
def answers(higher: tuple[int, ...], jokers: int, size: int, above: int, joker_top: int) -> tuple[Action, ...]:
    """Every play of `size` cards that beats the value `above`. Lower cards are left out to share cache entries."""
    plays: list[Action] = []
    for value in _values(higher, jokers, above, joker_top):
        plays += _plays(value, higher.count(value), jokers if value <= joker_top else 0, size, size)
    return tuple(plays)


def _values(cards: tuple[int, ...], jokers: int, above: int, joker_top: int) -> list[int]:
    return sorted({*cards, *range(above + 1, joker_top + 1)} if jokers else {*cards})


@cache
def _plays(value: int, held: int, jokers: int, smallest: int, largest: int) -> tuple[Action, ...]:
    return tuple(
        play_action(value, size, used)
        for size in range(smallest, largest + 1)
        for used in range(max(0, size - held), min(size, jokers) + 1)
    )
