"""Turn games into examples for the card networks, with targets from temporal differences.

The real outcome of a round is a noisy target. So a target is mixed with the predictions at the round's later draws.
"""

from collections.abc import Callable, Iterator
from math import factorial
from typing import Any

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Inputs, Integers, all_orders, take_by_row
from arena.games.bouffon.luck.outcomes import MAX_HOLDERS_FOR_ORDERS, order_indexes
from arena.games.bouffon.luck.situations import SituationBuilder

_TD_LAMBDA = 0.35
"""A target takes this share from the next target, and the rest from the next prediction."""

Examples = tuple[Inputs, Floats]
"""These are a network's inputs, and the probabilities of the outcomes that it should learn."""


def card_examples(
    builder: SituationBuilder, predict: Callable[[int, Inputs], Floats]
) -> Iterator[tuple[int, Examples]]:
    """Yield an example for each deal and each draw, in groups that have the same number of holders.

    `predict` takes a number of holders and some inputs, and returns the probabilities of the outcomes.
    """
    history = builder.history
    seats = history.rounds.tokens.shape[1]
    # Each deal and each draw is a step, and the steps are numbered in the order of play.
    deals = builder.deals()
    draw_rounds = history.choices.round[history.draws.choice]
    deal_steps = deals.rounds + np.searchsorted(draw_rounds, deals.rounds)
    draw_steps = np.arange(len(draw_rounds)) + draw_rounds + 1
    groups = [(deal_steps, deals, deals.hands)]
    for indexes, draws in builder.draws():
        groups.append((draw_steps[indexes], draws, draws.hands_after_drawing(history.draws.card[indexes])))

    # To compare the steps of a round, each player is named by the macaron that they really got. The real order is then
    # the first in `all_orders`, and the orders that are still possible with fewer holders are the first few.
    real_order = np.eye(factorial(MAX_HOLDERS_FOR_ORDERS), dtype=np.float32)[0]
    real_macarons = np.eye(seats, dtype=np.float32)
    by_order = np.zeros((len(deal_steps) + len(draw_steps), len(real_order)), np.float32)
    by_macaron = np.tile(real_macarons, (len(by_order), 1, 1))
    described = []
    for steps, situations, hands in groups:
        holders = hands.shape[1]
        taken = seats - holders
        inputs = situations.inputs(hands)
        names = take_by_row(history.rounds.macarons[situations.rounds], situations.players)
        predictions = predict(holders, inputs)
        cells: Any = steps[:, None], names, slice(taken, None)
        if holders <= MAX_HOLDERS_FOR_ORDERS:
            orders = all_orders(holders)
            gets_macaron = orders[:, None] == np.arange(holders)[:, None]
            by_macaron[cells] = np.tensordot(predictions, gets_macaron, 1)
            cells = steps[:, None], order_indexes(names[:, orders] - taken)
            by_order[cells] = predictions
        else:
            by_macaron[cells] = predictions.reshape(-1, holders, holders)
        described.append((holders, inputs, cells))

    order_targets = _mix_later_predictions(by_order, real_order, deal_steps)
    macaron_targets = _mix_later_predictions(by_macaron, real_macarons, deal_steps)
    for holders, inputs, cells in described:
        targets = order_targets if holders <= MAX_HOLDERS_FOR_ORDERS else macaron_targets
        yield holders, (inputs, targets[cells].reshape(len(inputs), -1))


def _mix_later_predictions(predictions: Floats, real_outcome: Floats, deal_steps: Integers) -> Floats:
    """Return each step's target, working back from the last step of each round."""
    targets = np.zeros_like(predictions)
    steps = np.append(deal_steps[1:], len(predictions)) - 1
    targets[steps] = real_outcome
    while (is_draw := steps > deal_steps).any():
        steps, deal_steps = steps[is_draw], deal_steps[is_draw]
        targets[steps - 1] = _TD_LAMBDA * targets[steps] + (1 - _TD_LAMBDA) * predictions[steps]
        steps = steps - 1
    return targets
