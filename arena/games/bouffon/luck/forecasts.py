"""Forecast each player's result during one game.

The networks know only deals and draws, so there is a forecast just before and just after each of those.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.meter import LuckMeter
from arena.games.bouffon.luck.outcome_values import OutcomeValues
from arena.games.bouffon.luck.outcomes import outcome_probabilities
from arena.games.bouffon.luck.situations import SituationBuilder, Situations

ForecastStep = tuple[int, str, list[float]]
"""A step has the number of events so far, the cause of the change, and each player's expected result."""

_CHOICE_EVENTS = ("play", "pass", "draw")


def forecast_game(meter: LuckMeter, events: Sequence[dict[str, Any]], seats: int) -> list[ForecastStep]:
    """Return the forecasts in order. The change at a deal or a draw is its luck, and every other is due to play."""
    history = read_history([events], seats, meter.rules)
    if not len(history.rounds.game):
        return []
    builder = SituationBuilder(history, meter.board.table)
    outcome_values = OutcomeValues(builder, meter.board)

    def forecasts_around(
        cause: str, indexes: Integers, situations: Situations, hands: Integers, shift: Floats
    ) -> Iterator[ForecastStep]:
        """Yield the forecasts before and after each deal or draw, which changed the probabilities by `shift`."""
        holders = hands.shape[1]
        probabilities = outcome_probabilities(meter.card_networks[holders].outputs(situations.inputs(hands)), holders)
        before, after = outcome_values.expected(situations, np.stack([probabilities - shift, probabilities])).tolist()
        for event, results_before, results_after in zip(indexes.tolist(), before, after, strict=True):
            yield event, "play", results_before
            yield event + 1, cause, results_after

    kinds = np.array([event["type"] for event in events])
    deals = builder.deals()
    shift = meter.shift_by_deal(deals, np.random.RandomState(0))
    forecasts = list(forecasts_around("deal", np.flatnonzero(kinds == "deal"), deals, deals.hands, shift))
    draw_event_indexes = np.flatnonzero(np.isin(kinds, _CHOICE_EVENTS))[history.draws.choice]
    for draw_indexes, draws in builder.draws():
        cards = history.draws.card[draw_indexes]
        shift = meter.shift_by_draw(draws, history.draws.pile[draw_indexes], cards)
        forecasts += forecasts_around(
            "draw", draw_event_indexes[draw_indexes], draws, draws.hands_after_drawing(cards), shift
        )
    if events[-1]["type"] == "end":
        forecasts.append((len(events), "play", [(seats - place) / (seats - 1) for place in events[-1]["places"]]))
    return sorted(forecasts, key=lambda forecast: forecast[0])
