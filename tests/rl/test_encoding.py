"""Test the layout that docs/reference/encoding.md gives. Trained weights depend on every position in it."""

import numpy as np
import pytest

from arena.games.bouffon import encoding
from arena.sdk import action_at, action_mask, observation
from tests.games.tables import DRAW, PASS, RULINGS, J, after, moved, play, random_game, swap, table, typed_view


def test_the_observation_in_a_trick():
    state = table([5, 5, 1], [J, 2, 7, 7], [3], pile=[8] * 30, order=[0, 1, 2], tokens=[41, 6, 0])
    numbers = observation(typed_view(after(state, play(5, 5))))
    expected = np.zeros(151, np.float32)
    expected[[0, 2, 7]] = 0.1, 0.2, 0.4
    expected[11 + 5] = 0.4
    expected[[22 + 1, 26 + 4]] = 1
    expected[38] = 0.5
    expected[39:47] = 1, 0.4, 0.5, 0, 6 / 41, 0, 0, 0
    expected[47:55] = 1, 0.1, 1, 0, 0, 0, 1, 0
    expected[55:63] = 1, 0.1, 0, 0, 1, 1, 0, 0
    swap_in_2, bouffon_in_5, green_in_7 = 103 + 6 * 1 + 0, 103 + 6 * 4 + 1, 103 + 6 * 6 + 4
    expected[[swap_in_2, bouffon_in_5, green_in_7]] = 1
    np.testing.assert_array_equal(numbers, expected, strict=True)


def test_a_swap_is_numbered_by_seats_clockwise():
    state = moved([0, 0, 0], {2: "swap"}, macarons=[2, 1, 0])
    view = typed_view(state)
    assert [action_at(view, n) for n in np.flatnonzero(action_mask(view, state.legal()))] == [swap(0), swap(2)]
    assert observation(view)[[37, 39 + 3, 47 + 7, 55 + 7]].tolist() == pytest.approx([1, 2 / 3, 1, 0])


def test_the_numbers_of_the_other_actions():
    view = typed_view(table([1], [2]))
    expected = {0: PASS, 1: DRAW, 9: play(1), 10: play(J, value=1), 12: play(J, 1), 148: play(J, J, J, J, value=10)}
    assert {number: action_at(view, number) for number in expected} == expected


@pytest.mark.parametrize("number", [-1, 3, 8, 149])
def test_a_number_without_an_action_is_refused(number):
    with pytest.raises(ValueError, match=rf"number {number}\b.*mask"):
        action_at(typed_view(table([1], [2])), number)


@pytest.mark.parametrize("rules", RULINGS.values(), ids=RULINGS)
@pytest.mark.parametrize("players", [2, 8])
def test_every_decision_fits_the_spaces_and_the_mask_is_legal(rules, players):
    for state in random_game({**rules, "max_rounds": 3}, players, seed=3):
        if state.player is not None:
            view = typed_view(state)
            numbers, mask = observation(view), action_mask(view, state.legal())
            assert numbers.shape == (encoding.observation_size(state.rules),)
            assert numbers.min() >= 0 and numbers.max() <= 1
            assert {action_at(view, number) for number in np.flatnonzero(mask)} == set(state.legal())
