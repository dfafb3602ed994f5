"""Test the luck model's forecasts during a game, and the turning points that a replay marks."""

from itertools import pairwise

import numpy as np
import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.forecasts import Forecast, checked_forecasts
from arena.games.interface import LuckModel
from arena.report.site.replay import turning_points
from tests.games.test_luck_model import OTHER_CARD_RULES, random_game_events


@pytest.mark.parametrize(("seats", "rules"), [(2, {}), (4, {}), (8, {}), *((5, rules) for rules in OTHER_CARD_RULES)])
def test_the_steps_at_deals_and_draws_add_up_to_the_games_luck_and_the_last_is_its_result(seats, rules):
    game = Bouffon(rules)
    model, events = game.luck_model(), random_game_events(game, seats, 1)
    forecasts = model.forecasts(events, seats, b"")
    luck = np.zeros(seats)
    for (earlier, _, before), (move, cause, after) in pairwise(forecasts):
        assert np.mean(after) == pytest.approx(0.5)
        if cause != "play":
            assert (earlier, events[move - 1]["type"]) == (move - 1, cause)
            luck += np.subtract(after, before)
    assert luck == pytest.approx(model.measure([events], seats, b"", 0)[0])
    assert forecasts[-1] == (len(events), "play", [(seats - place) / (seats - 1) for place in events[-1]["places"]])


@pytest.mark.parametrize("seats", [2, 6])
def test_a_forecast_knows_nothing_of_later_events(seats):
    game = Bouffon({})
    model, events = game.luck_model(), random_game_events(game, seats, 2)
    whole = checked_forecasts(model, events, seats, b"")
    for stop in (0, 1, 40, len(events) // 2, len(events) - 1):
        so_far = checked_forecasts(model, events[:stop], seats, b"")
        assert so_far == whole[: len(so_far)]
        assert all(later.move >= stop for later in whole[len(so_far) :])


@pytest.mark.parametrize("seats", [2, 6])
def test_forecasts_match_the_real_results_on_average(seats):
    game, pairs = Bouffon({}), []
    for seed in range(40):
        *forecasts, end = checked_forecasts(game.luck_model(), random_game_events(game, seats, seed), seats, b"")
        pairs += [pair for forecast in forecasts for pair in zip(forecast.results, end.results, strict=True)]
    expected, real = np.array(pairs).T
    for selected in (expected < 30, expected > 70):
        assert real[selected].mean() == pytest.approx(expected[selected].mean(), abs=12)


def test_turning_points_are_the_largest_swings_that_are_far_enough_apart():
    def turns(*steps):
        forecasts = [Forecast(move, "play", [result, 100 - result]) for move, result in [(0, 50), *steps]]
        return [forecasts[index].move for index in turning_points(forecasts, 1000)]

    assert turns((100, 59), (200, 49), (300, 49)) == [200]
    assert turns((100, 62), (110, 40), (120, 55), (500, 70)) == [110, 500]
    assert turns(*((100 * step, 50 + (-1) ** step * 5 * step) for step in range(1, 10))) == [*range(400, 1000, 100)]
    assert turning_points([], 0) == []


@pytest.mark.parametrize(
    ("forecasts_returned", "message"),
    [
        ([(2, "play", [1, 0]), (1, "play", [1, 0])], "in order"),
        ([(4, "play", [1, 0])], "within the events"),
        ([(1, "<b>", [1, 0])], "one of deal, draw, play"),
        ([(1, "deal", [1])], "a number for each player"),
        ([(1, "deal", [float("nan"), 0])], "a number for each player"),
    ],
)
def test_a_wrong_forecast_of_another_game_is_refused(forecasts_returned, message):
    class WrongModel(LuckModel):
        measure = None

        def forecasts(self, events, seats, weights):
            return forecasts_returned

    with pytest.raises(ValueError, match=message):
        checked_forecasts(WrongModel(), [{}] * 3, 2, b"")
