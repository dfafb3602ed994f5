"""The forward model: a full state from one player's view."""

from __future__ import annotations

from arena.games.bouffon.actions import play_action
from arena.games.bouffon.board import Moves
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.state import BouffonState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from random import Random

    from arena.games.bouffon.view import View


def unseen_cards(view: View) -> list[int]:
    """The cards in the other hands and in the pile, sorted."""
    cards = list(view.rules.deck)
    for card in view.hand + (view.trick.cards if view.trick else []):
        cards.remove(card)
    return cards


def imagine(view: View, rng: Random | None = None) -> BouffonState:
    """A state that looks the same to this player, with the cards that they cannot see dealt at random."""
    rng = rng or view.rng
    cards = unseen_cards(view)
    hands = [
        view.hand if player == view.you else [cards.pop(int(rng.random() * len(cards))) for _ in range(size)]
        for player, size in enumerate(view.hand_sizes)
    ]
    seed = rng.randbytes(16)
    return restore(view, hands, Pile(seed, view.round, cards), seed)


def restore(view: View, hands: Sequence[Sequence[int]], pile: Pile, seed: bytes) -> BouffonState:
    """The state behind the deciding player's view, given all that the view hides."""
    state = BouffonState(view.rules, len(hands), seed)
    state.hands = [tuple(sorted(hand)) for hand in hands]
    state.pile = pile
    state.player, state.round, state.drawn = view.you, view.round, view.drawn
    state.order, state.tokens, state.finished = view.order[:], view.tokens[:], view.finished[:]
    if trick := view.trick:
        state.trick_number, state.leader, state.to_act = trick.number, trick.leader, trick.to_act[:]
        state.trick_cards = list(getattr(trick, "sequence", trick.cards))
    if top := view.top:
        state.top, state.top_player = play_action(top.value, top.size, 0), top.player
    if moves := view.moves:
        state.moves = Moves(moves.to_move, moves.triggered, moves.crossed, moves.next_order)
    return state
