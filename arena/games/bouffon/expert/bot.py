"""Choose the expert's move. It does no search, and uses only what its seat sees.

1. The board table values the board after each order in which the round could end. That gives each macaron a value for
   each player: see `macaron_values`.
2. A card network predicts who will get which macaron after each legal action: see `Choices`.
3. The expert takes the action whose predicted macarons are worth most to it.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from arena.games.bouffon.actions import Action
from arena.games.bouffon.board import Moves
from arena.games.bouffon.encoding import action_at, action_mask, observation
from arena.games.bouffon.expert import weights
from arena.games.bouffon.expert.card_play import Choices
from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.macaron_values import macaron_values
from arena.games.bouffon.learning.track import BoardStates
from arena.games.bouffon.view import View


def choose(view: View, legal: Sequence[Action]) -> Action:
    return choose_with_table(weights.board_table(view.rules, len(view.order)), view, legal)


def with_weights(fitted: bytes) -> Callable[[View, Sequence[Action]], Action]:
    """Return the expert for another board, from the tables that arena has fitted for it."""
    tables = weights.decode_fitted(fitted)
    return lambda view, legal: choose_with_table(tables[len(view.order)], view, legal)


def choose_with_table(table: BoardTable, view: View, legal: Sequence[Action]) -> Action:
    if view.phase == "board":
        return best_swap(table, view, legal)
    return action_at(view, score_card_play(table, [view], [legal]).argmax())


def score_card_play(table: BoardTable, views: Sequence[View], legal: Sequence[Sequence[Action]]) -> Floats:
    """Return what each legal action is worth, by view and action number. The views must have equally many holders."""
    observations = np.array([observation(view, memory=True) for view in views])
    masks = np.array([*map(action_mask, views, legal)])
    values = np.concatenate([values_for(table, view) for view in views])
    choices = Choices(views[0].rules, observations, masks, values)
    return choices.scores(choices.predictions(weights.CARD_NETWORKS[values.shape[1]]))


def values_for(table: BoardTable, view: View) -> Floats:
    """Return the macaron values for one view, with the holders in the order of their positions."""
    holders = tuple(player for player in view.order if player not in view.finished)
    return _macaron_values(table, tuple(view.tokens), view.round, tuple(view.finished), holders)


def best_swap(table: BoardTable, view: View, legal: Sequence[Action]) -> Action:
    """Return the swap that leaves the best board, once the other tokens have moved too."""
    return max(legal, key=lambda swap: table.advantages(_board_after_swap(view, swap.target))[0, view.you].sum())


def _board_after_swap(view: View, target: int) -> BoardStates:
    assert view.moves is not None
    moves = Moves(view.moves.to_move, view.moves.triggered, view.moves.crossed, view.moves.next_order)
    tokens = view.tokens[:]
    tokens[view.you], tokens[target] = tokens[target], tokens[view.you]
    while (player := moves.advance(tokens, view.rules, [])) is not None:
        furthest = max(moves.swap_partners(player), key=tokens.__getitem__)
        tokens[player], tokens[furthest] = tokens[furthest], tokens[player]
    return BoardStates(
        tokens=np.array([tokens]),
        positions=np.argsort([moves.next_order]),
        rounds=np.array([view.round]),
        over=np.array([bool(moves.crossed) or view.round >= view.rules.max_rounds]),
        precedence=-np.array([moves.places(tokens, view.finished)]),
    )


@lru_cache(maxsize=1024)
def _macaron_values(
    table: BoardTable, tokens: tuple[int, ...], this_round: int, finished: tuple[int, ...], holders: tuple[int, ...]
) -> Floats:
    """Return the values for one game. They stay the same until a player goes out, so they are cached."""
    return macaron_values(
        table, np.array([tokens]), np.array([this_round]), np.array([finished], int), np.array([holders])
    )
