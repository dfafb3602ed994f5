"""Define the actions of Le Bouffon du Roi, and list the plays that a hand allows."""

from __future__ import annotations

from functools import cache, lru_cache

from arena.games.bouffon.rules import JOKER, MAX_PLAY, MAX_PLAYERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Action(dict[str, "Any"]):
    """An action is the protocol's JSON object, with its fields as attributes too.

    There is only one instance of each action, and it is shared, so never change one.
    """

    __slots__ = ("_events", "_hash", "cards", "jokers", "size", "target", "type", "value")

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.type: str = fields["type"]
        """The type is "play", "pass", "draw" or "swap"."""
        self.cards: tuple[int, ...] = tuple(fields.get("cards", ()))
        self.value: int = fields.get("value", 0)
        self.size = len(self.cards)
        self.jokers = self.cards.count(JOKER)
        self.target: int = fields.get("with", -1)
        """The target is the other player in a swap."""
        self._events = [{"type": self.type, "player": player, **fields} for player in range(MAX_PLAYERS)]
        # Only numbers are hashed, so that a set of actions has the same order under any hash seed.
        self._hash = hash((self.type == "draw", self.cards, self.value, self.target))

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        """Make copying and unpickling return the same instance, because the rules compare actions by identity."""
        return action_from_wire, (dict(self),)


PASS = Action(type="pass")
DRAW = Action(type="draw")
SWAPS = [Action(type="swap", **{"with": player}) for player in range(MAX_PLAYERS)]


@cache
def play_action(value: int, size: int, jokers: int) -> Action:
    """Return the play of `size` cards of this value, of which `jokers` are jokers."""
    return Action(type="play", cards=[JOKER] * jokers + [value] * (size - jokers), value=value)


def action_from_wire(fields: dict[str, Any]) -> Action:
    kind = fields["type"]
    if kind == "play":
        cards = fields["cards"]
        return play_action(fields["value"], len(cards), cards.count(JOKER))
    if kind == "pass":
        return PASS
    if kind == "draw":
        return DRAW
    target: int = fields["with"]
    return SWAPS[target]


@lru_cache(maxsize=1 << 16)
def leading_plays(hand: tuple[int, ...], joker_top: int) -> tuple[Action, ...]:
    """Return every play that can open a trick from this sorted hand, by value, then size, then jokers used."""
    jokers = hand.count(JOKER)
    plays: list[Action] = []
    for value in _playable_values(hand[jokers:], jokers, 0, joker_top):
        plays += _plays_of_value(value, hand.count(value), jokers if value <= joker_top else 0, 1, MAX_PLAY)
    return tuple(plays)


@lru_cache(maxsize=1 << 16)
def beating_plays(higher: tuple[int, ...], jokers: int, size: int, above: int, joker_top: int) -> tuple[Action, ...]:
    """Return every play of `size` cards that beats the value `above`.

    `higher` has only the hand's cards above that value, so that more hands share a cache entry.
    """
    plays: list[Action] = []
    for value in _playable_values(higher, jokers, above, joker_top):
        plays += _plays_of_value(value, higher.count(value), jokers if value <= joker_top else 0, size, size)
    return tuple(plays)


def _playable_values(cards: tuple[int, ...], jokers: int, above: int, joker_top: int) -> list[int]:
    return sorted({*cards, *range(above + 1, joker_top + 1)} if jokers else {*cards})


@cache
def _plays_of_value(value: int, held: int, jokers: int, min_size: int, max_size: int) -> tuple[Action, ...]:
    """Return the plays of one value that `held` plain cards and `jokers` jokers can make, within these sizes."""
    return tuple(
        play_action(value, size, jokers_used)
        for size in range(min_size, max_size + 1)
        for jokers_used in range(max(0, size - held), min(size, jokers) + 1)
    )
