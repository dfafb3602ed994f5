"""The ways in which a round can end, which a card network gives odds for.

With few holders, they are the orders in which those may go out. With more there are too many, so it gives each slot's
odds for each macaron instead.
"""

from functools import cache
from itertools import permutations

import numpy as np

from arena.games.bouffon.luck.arrays import Flags, Floats, Integers

MOST_FOR_WHOLE_ORDERS = 4


def odds_from(outputs: Floats, holders: int) -> Floats:
    """Along the last axis."""
    alternatives = outputs.shape[-1] if holders <= MOST_FOR_WHOLE_ORDERS else holders
    weights = np.exp(outputs.clip(-40, 40)).reshape(-1, alternatives)
    return np.asarray(weights / np.einsum("ra->r", weights)[:, None]).reshape(outputs.shape)


def came_true(macarons: Integers) -> Flags:
    """By row and end, from each slot's macaron among those that were left."""
    rows, holders = macarons.shape
    if holders <= MOST_FOR_WHOLE_ORDERS:
        return np.asarray(number_of(macarons.argsort(axis=1))[:, None] == np.arange(len(all_orders(holders))))
    return np.asarray(macarons[..., None] == np.arange(holders)).reshape(rows, -1)


def first_slot_macarons(holders: int) -> Integers:
    """By end: what it adds to the first slot's macaron."""
    if holders <= MOST_FOR_WHOLE_ORDERS:
        return np.asarray(all_orders(holders).argmin(axis=1))
    return np.pad(np.arange(holders), (0, holders**2 - holders))


@cache
def all_orders(holders: int) -> Integers:
    return np.array([*permutations(range(holders))])


def number_of(orders: Integers) -> Integers:
    """Each order's row in `all_orders`."""
    holders = orders.shape[-1]
    digits = holders ** np.arange(holders)[::-1]
    return np.asarray(np.searchsorted(all_orders(holders) @ digits, orders @ digits))
