"""Build a full game state from one player's view, so that a bot can simulate the game."""

from __future__ import annotations

from arena.games.bouffon.actions import play_action
from arena.games.bouffon.board import Moves
from arena.games.bouffon.inference import has_whole_round, infer_deal
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.playout import PlayoutState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from random import Random

    from arena.games.bouffon.view import View


def unseen_cards(view: View) -> list[int]:
    """Return the cards that are in the other hands and in the pile, sorted."""
    cards = list(view.rules.deck)
    for card in view.hand + (view.trick.cards if view.trick else []):
        cards.remove(card)
    return cards


def imagine(view: View, rng: Random | None = None, memory: bool = False) -> PlayoutState:
    """Return a state that looks the same to this player, with the cards that they cannot see dealt at random.

    With `memory`, the deal also agrees with the passes, draws and plays of this round.
    """
    rng = rng or view.rng
    if memory and has_whole_round(view):
        hands, shuffled, bottom = infer_deal(view, rng.random)
    else:
        hands, shuffled, bottom = *_deal_at_random(view, rng), []
    seed = rng.randbytes(16)
    return restore(view, hands, Pile(seed, view.round, shuffled, bottom), seed)


def _deal_at_random(view: View, rng: Random) -> tuple[list[list[int]], list[int]]:
    """Return each player's hand, and the pile."""
    cards = unseen_cards(view)
    hands = []
    for player, size in enumerate(view.hand_sizes):
        if player == view.you:
            hands.append(view.hand)
        else:
            hands.append([cards.pop(int(rng.random() * len(cards))) for _ in range(size)])
    return hands, cards


def restore(view: View, hands: Sequence[Sequence[int]], pile: Pile, seed: bytes) -> PlayoutState:
    """Return the state that gave the deciding player this view, given everything that the view hides."""
    state = PlayoutState(view, hands, seed)
    state.pile = pile
    state.player = view.you
    state.round = view.round
    state.drawn = view.drawn
    state.order = view.order[:]
    state.tokens = view.tokens[:]
    state.finished = view.finished[:]
    if trick := view.trick:
        state.trick_number = trick.number
        state.leader = trick.leader
        state.to_act = trick.to_act[:]
        state.trick_cards = list(getattr(trick, "sequence", trick.cards))
    if top := view.top:
        state.top = play_action(top.value, top.size, 0)
        state.top_player = top.player
    if moves := view.moves:
        state.moves = Moves(moves.to_move, moves.triggered, moves.crossed, moves.next_order)
    return state
