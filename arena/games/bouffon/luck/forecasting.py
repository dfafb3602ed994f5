"""Each player's expected result over one game. The networks know only deals and draws, so it is given around those."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from arena.games.bouffon.luck.arrays import Floats, Integers
from arena.games.bouffon.luck.ends import odds_from
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.measuring import Gauge
from arena.games.bouffon.luck.situations import Scene, Situations
from arena.games.bouffon.luck.stakes import Stakes

Step = tuple[int, str, list[float]]

_CHOICES = ("play", "pass", "draw")


def forecast_game(gauge: Gauge, events: Sequence[dict[str, Any]], seats: int) -> list[Step]:
    """The step at a deal or a draw is its luck. Every other step is put down to play."""
    history = read_history([events], seats, gauge.rules)
    if not len(history.rounds.game):
        return []
    scene = Scene(history, gauge.track)
    stakes = Stakes(scene, gauge.track, gauge.race)

    def around(cause: str, at: Integers, situations: Situations, hands: Integers, shift: Floats) -> Iterator[Step]:
        holders = hands.shape[1]
        odds = odds_from(gauge.cards[holders].outputs(situations.inputs(hands)), holders)
        before, after = stakes.expected(situations, np.stack([odds - shift, odds])).tolist()
        for event, without_the_cards, with_them in zip(at.tolist(), before, after, strict=True):
            yield event, "play", without_the_cards
            yield event + 1, cause, with_them

    kinds = np.array([event["type"] for event in events])
    deals = scene.deals()
    shift = gauge.shift_by_deal(deals, np.random.RandomState(0))
    forecasts = [*around("deal", np.flatnonzero(kinds == "deal"), deals, deals.hands, shift)]
    events_of_draws = np.flatnonzero(np.isin(kinds, _CHOICES))[history.draws.choice]
    for which, draws in scene.draws():
        cards = history.draws.card[which]
        shift = gauge.shift_by_draw(draws, history.draws.pile[which], cards)
        forecasts += around("draw", events_of_draws[which], draws, draws.hands_after_drawing(cards), shift)
    if events[-1]["type"] == "end":
        forecasts.append((len(events), "play", [(seats - place) / (seats - 1) for place in events[-1]["places"]]))
    return sorted(forecasts, key=lambda forecast: forecast[0])
