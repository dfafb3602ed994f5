"""Number the outcomes of a round, for which a card network predicts probabilities.

A holder is a player who still holds cards, and a slot is a holder's position, clockwise from the player whose turn it
is. With few holders, the outcomes are the orders in which they may go out. With more holders there are too many orders,
so an outcome is then one slot getting one macaron.
"""

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers, all_orders

MAX_HOLDERS_FOR_ORDERS = 4


def outcome_count(holders: int) -> int:
    return len(all_orders(holders)) if holders <= MAX_HOLDERS_FOR_ORDERS else holders**2


def outcomes_per_softmax(holders: int) -> int:
    """Return how many outcomes exclude each other: all the orders, or the macarons of one slot."""
    return len(all_orders(holders)) if holders <= MAX_HOLDERS_FOR_ORDERS else holders


def outcome_probabilities(outputs: Floats, holders: int) -> Floats:
    """Turn a card network's outputs into the probabilities of the outcomes, with a softmax along the last axis."""
    weights = np.exp(outputs.clip(-40, 40)).reshape(-1, outcomes_per_softmax(holders))
    return np.asarray(weights / np.einsum("ra->r", weights)[:, None]).reshape(outputs.shape)


def first_slot_macarons(holders: int) -> Integers:
    """Return, for each outcome, the weight of its probability in the first slot's expected macaron."""
    if holders <= MAX_HOLDERS_FOR_ORDERS:
        return np.asarray(all_orders(holders).argmin(axis=1))
    return np.pad(np.arange(holders), (0, holders**2 - holders))


def order_indexes(orders: Integers) -> Integers:
    """Return the row of each order in `all_orders`."""
    holders = orders.shape[-1]
    digits = holders ** np.arange(holders)[::-1]
    return np.asarray(np.searchsorted(all_orders(holders) @ digits, orders @ digits))
