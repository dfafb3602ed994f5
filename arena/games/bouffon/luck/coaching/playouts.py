"""Play many rounds to their end, side by side, so that the expert can choose for all of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from arena.games.bouffon.actions import Action
from arena.games.bouffon.bots.search import MAX_ACTIONS_PER_CARD, play_to_the_next_deal
from arena.games.bouffon.encoding import action_at
from arena.games.bouffon.expert.bot import score_card_play
from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.track import BoardStates
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.redeal import imagine, restore
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.view import DIALECT, View, since_the_last_deal

Events = tuple[dict[str, Any], ...]


@dataclass
class Playout:
    state: BouffonState
    player: int
    """The playout prices a choice of this player."""
    earlier_events: Events
    """These are the events of the round before the playout began."""
    action: Action
    """This action is the next to be applied."""


def view_of(state: BouffonState) -> View:
    """Return the view of the deciding player in a real game."""
    assert state.player is not None
    return _view(state, since_the_last_deal(state.events_for(state.player, 0)))


def redeal(state: BouffonState, view: View, rng: Random, keep_hands: bool) -> BouffonState:
    """Return the state with a reshuffled pile. Without `keep_hands`, the other players' hands are dealt again too."""
    if not keep_hands:
        return imagine(view, rng, memory=True)
    seed = rng.randbytes(16)
    return restore(view, state.hands, Pile(seed, state.round, state.pile.shuffled, state.pile.bottom), seed)


def expert_scores(table: BoardTable, views: Sequence[View], legal: Sequence[Sequence[Action]]) -> list[Floats]:
    """Return what the expert thinks that each action is worth, for views of card play with any number of holders."""
    scores: dict[int, Floats] = {}
    for players_out in {len(view.finished) for view in views}:
        group = [index for index, view in enumerate(views) if len(view.finished) == players_out]
        group_scores = score_card_play(table, [views[index] for index in group], [legal[index] for index in group])
        scores.update(zip(group, group_scores, strict=True))
    return [scores[index] for index in range(len(views))]


def boards_after(playouts: Sequence[Playout], expert_table: BoardTable | None) -> BoardStates:
    """Play each round to its end, and return the boards. Without a table, the expert does not play.

    The expert plays every seat while the priced player holds cards. The rest matters little to that player, and is left
    to the heuristic bot, which is much faster.
    """
    rounds = np.array([playout.state.round for playout in playouts])
    playing = list(playouts)
    if expert_table:
        actions_left = MAX_ACTIONS_PER_CARD * max(sum(map(len, playout.state.hands)) for playout in playouts)
        while actions_left and (playing := [playout for playout in playing if _play_until_a_choice(playout)]):
            actions_left -= 1
            _choose_as_the_expert(playing, expert_table)
    for playout in playing:
        play_to_the_next_deal(playout.state, playout.action)
    states = [playout.state for playout in playouts]
    return BoardStates(
        tokens=np.array([state.tokens for state in states]),
        positions=np.argsort([state.order for state in states]),
        rounds=rounds,
        over=np.array([state.player is None for state in states]),
        precedence=-np.array([state.places() if state.player is None else state.order for state in states]),
    )


def _choose_as_the_expert(playouts: Sequence[Playout], table: BoardTable) -> None:
    views = [_view(playout.state, (*playout.earlier_events, *playout.state.events)) for playout in playouts]
    scores = expert_scores(table, views, [playout.state.legal() for playout in playouts])
    for playout, view, by_action in zip(playouts, views, scores, strict=True):
        playout.action = action_at(view, by_action.argmax())


def _play_until_a_choice(playout: Playout) -> bool:
    """Play the next action and the forced ones. Return True if the expert has to choose, and False at the end."""
    state, action = playout.state, playout.action
    this_round = state.round
    while True:
        if state.moves is not None or not state.hands[playout.player]:
            play_to_the_next_deal(state, action)
            return False
        state.apply(action)
        if state.player is None or state.round != this_round:
            return False
        legal = state.legal()
        if state.moves is None and len(legal) > 1:
            return True
        action = max(legal, key=lambda swap: state.tokens[swap.target]) if state.moves else legal[0]


def _view(state: BouffonState, round_events: Events) -> View:
    """Return the deciding player's view. The expert reads only what is public in the events."""
    assert state.player is not None
    view = DIALECT.view(BouffonState.view(state, state.player))
    view.rules = state.rules
    view.round_events = round_events
    return view
