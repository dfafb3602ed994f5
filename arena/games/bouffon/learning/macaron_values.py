"""Work out what each macaron that is left in a round is worth to each player.

A holder is a player who still holds cards. The holders can finish in many orders. For each order, the tokens are moved,
and the board table values the board that results.
"""

from functools import cache

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers, all_orders, take_by_row
from arena.games.bouffon.learning.board_table import CERTAIN, BoardTable

_MAX_HOLDERS_FOR_ALL_ORDERS = 4
_SAMPLED_SHUFFLES = 6


def macaron_values(
    table: BoardTable, tokens: Integers, rounds: Integers, finished: Integers, holders: Integers
) -> Floats:
    """Return what it is worth that a holder gets a macaron, by row, holder, macaron, and the holder who judges it.

    Each row has the same number of holders, and `finished` lists the other players in macaron order. The values are
    whole numbers, and only the differences between them have a meaning.
    """
    games, holder_count = holders.shape
    orders = _orders(holder_count)
    rows = np.repeat(np.arange(games), len(orders))
    whole_orders = np.hstack([finished[rows], holders[:, orders].reshape(-1, holder_count)])
    boards = table.track.after_round(tokens[rows], rounds[rows], whole_orders)
    results = take_by_row(np.einsum("rpo->rp", table.advantages(boards)), holders[rows])
    gets_macaron = (np.arange(holder_count)[:, None, None] == orders.T).reshape(-1, len(orders))
    values = gets_macaron.astype(float) @ results.reshape(games, len(orders), holder_count)
    return np.asarray(values).reshape(games, holder_count, holder_count, holder_count)


def value_of_a_win(seats: int, holders: int) -> int:
    """Return the gap between winning the game and coming last, in the units of `macaron_values`."""
    return 2 * CERTAIN * (seats - 1) * len(_orders(holders)) // holders


def wishes_of(values: Floats) -> Floats:
    """Return how much each holder wants each macaron, from -0.5 for their worst one to 0.5 for their best."""
    own = np.einsum("rhmh->rhm", values)
    lowest, highest = own.min(axis=2, keepdims=True), own.max(axis=2, keepdims=True)
    return np.asarray((own - (lowest + highest) / 2) / (highest - lowest + 1))


@cache
def _orders(holders: int) -> Integers:
    """Return all orders of a few holders, or a fixed sample in which each holder gets each macaron equally often."""
    if holders <= _MAX_HOLDERS_FOR_ALL_ORDERS:
        return all_orders(holders)
    rng = np.random.RandomState(holders)  # NumPy promises never to change the numbers of this generator.
    rotations = (np.arange(holders)[:, None] + np.arange(holders)) % holders
    shuffles = [rng.permutation(holders)[rotations][:, rng.permutation(holders)] for _ in range(_SAMPLED_SHUFFLES)]
    return np.vstack(shuffles)
