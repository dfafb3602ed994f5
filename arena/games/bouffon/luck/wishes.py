"""Work out which macaron each player wants, at each stage of each round. A new stage starts when a player goes out.

A strong player follows the wishes that come from the board table, as the expert does. A simpler one looks only at the
squares just ahead, as the heuristic bot does, or always races.
"""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.macaron_values import macaron_values, wishes_of
from arena.games.bouffon.learning.track import racing_weights
from arena.games.bouffon.luck.history import Rounds

MOTIVES = 4
"""The board table favours either racing or stalling, and so do the squares ahead. A motive is one such combination."""
BOTH_FAVOUR_RACING = 0
BOTH_FAVOUR_STALLING = 3


@dataclass(frozen=True)
class Wishes:
    """The first axes of each array are round, number of players who have gone out, and player."""

    by_macaron: Floats
    """This is how much the player wants each macaron that is left, from -0.5 to 0.5. The other entries are 0."""
    for_others: Floats
    """This is how much the player wants each player to race, from -1 to 1."""
    squares_gained: Floats
    """Racing gains this many squares over stalling, by `Track.racing_gains`."""
    motives: Integers


def read_wishes(rounds: Rounds, table: BoardTable) -> Wishes:
    count, seats = rounds.tokens.shape
    finished = rounds.macarons.argsort(axis=1, kind="stable")
    by_macaron = np.zeros((count, seats - 1, seats, seats))
    for_others = np.zeros_like(by_macaron)
    rows = np.arange(count)[:, None]
    weights = racing_weights(seats)
    for taken in range(seats - 1):
        holders = np.sort(finished[:, taken:])  # The order in which they go out later must not show.
        values = macaron_values(table, rounds.tokens, rounds.number, finished[:, :taken], holders)
        by_macaron[rows, taken, holders, taken:] = wishes_of(values)
        # The weights are rounded, so that these sums are exact on every processor.
        stakes = np.einsum("rhmj,m->rjh", values, np.rint(64 * weights[taken, taken:]))
        largest_stakes = abs(stakes).max(axis=2, keepdims=True).clip(1)
        for_others[rows[..., None], taken, holders[..., None], holders[:, None]] = stakes / largest_stakes
    squares_gained = table.track.racing_gains(rounds.tokens)
    wish_to_race = np.einsum("rtpp->rtp", for_others)
    motives = 2 * (wish_to_race < 0) + (squares_gained < 0)
    return Wishes(by_macaron, for_others, squares_gained, motives)
