"""Build a view quickly, for a bot that receives it as JSON.

It encodes to the same bytes as `BouffonState.view`, in half the time, because it makes no dict and copies nothing.
"""

from msgspec import UNSET, Struct, UnsetType

from arena.games.bouffon.state import BouffonState


class _Top(Struct, gc=False):
    player: int
    size: int
    value: int


class _Trick(Struct, gc=False):
    number: int
    leader: int
    cards: list[int]
    to_act: list[int]
    sequence: list[int] | UnsetType


class _View(Struct, gc=False):
    you: int
    phase: str
    round: int
    hand: tuple[int, ...]
    hand_sizes: list[int]
    pile: int
    drawn: bool
    top: _Top | None
    trick: _Trick
    order: list[int]
    finished: list[int]
    tokens: list[int]
    moves: None


def view_to_send(state: BouffonState, player: int) -> object:
    """Return a player's view. It shares lists with the state, so encode it before the state changes."""
    if state.moves is not None:
        return state.view(player)
    top = state.top
    pile = state.pile
    hands = state.hands
    cards = state.trick_cards
    sequence = cards if state.rules.returned_cards == "bottom" else UNSET
    return _View(
        player,
        "cards",
        state.round,
        hands[player],
        [*map(len, hands)],
        len(pile.shuffled) + len(pile.bottom),
        state.drawn,
        None if top is None else _Top(state.top_player, top.size, top.value),
        _Trick(state.trick_number, state.leader, sorted(cards), state.to_act, sequence),
        state.order,
        state.finished,
        state.tokens,
        None,
    )
