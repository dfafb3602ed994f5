"""Test the board half of a round: moves, squares and the end of the game."""

import pytest

from tests.games.tables import PASS, after, events_of_type, moved, swap, table


@pytest.mark.parametrize("players", range(2, 9))
def test_macaron_k_of_n_moves_n_minus_k_plus_1(players):
    assert moved([0] * players, {}).tokens == list(range(players, 0, -1))


def test_tokens_move_in_macaron_order():
    state = moved([0, 0, 0], {}, macarons=[2, 0, 1])
    assert [(move["player"], move["to"]) for move in events_of_type(state, "move")] == [(2, 3), (0, 2), (1, 1)]


@pytest.mark.parametrize(("effect", "end"), [("forward", 17), ("back", 8), ({"green": 30}, 30), ({"purple": 3}, 3)])
def test_a_square_moves_the_token_that_lands_on_it(effect, end):
    assert moved([10, 0], {12: effect}).tokens == [end, 1]


def test_passing_over_a_square_does_nothing():
    assert moved([10, 0], {11: "back"}).tokens == [12, 1]


def test_back_stops_at_the_start():
    assert moved([0, 0], {2: "back"}).tokens == [0, 1]


def test_only_the_first_token_of_a_round_triggers_a_square():
    assert moved([10, 11], {12: "forward"}).tokens == [17, 12]


def test_a_square_works_again_next_round():
    state = moved([0, 0], {2: "back"}, hand_size=1)
    state.apply(state.legal()[0])
    assert [event["square"] for event in events_of_type(state, "square")] == [2, 2]


def test_effects_neither_chain_nor_use_a_square_up():
    assert moved([10, 16], {12: "forward", 17: "back"}).tokens == [17, 13]


def test_the_bouffon_square_exchanges_positions_but_not_moves():
    state = moved([0, 0, 0], {3: "bouffon"})
    assert (state.order, state.tokens) == ([2, 1, 0], [3, 2, 1])


def test_a_second_bouffon_square_exchanges_with_whoever_is_last_by_then():
    assert moved([0, 0, 0], {3: "bouffon", 2: "bouffon"}).order == [2, 0, 1]


def test_the_bouffon_square_leaves_the_bouffon_in_place():
    assert moved([0, 0, 0], {1: "bouffon"}).order == [0, 1, 2]


def test_a_swap_is_compulsory_and_lists_the_others_by_player():
    state = moved([0, 10, 5], {12: "swap"}, macarons=[2, 1, 0])
    assert (state.player, list(state.legal())) == (1, [swap(0), swap(2)])


def test_a_token_swapped_before_its_move_starts_from_its_new_square():
    assert after(moved([0, 20, 30], {3: "swap"}), swap(2)).tokens == [30, 22, 4]


def test_a_swap_onto_a_square_triggers_nothing():
    assert after(moved([0, 20, 30], {3: "swap", 30: "back"}), swap(2)).tokens[0] == 30


def test_a_swap_cannot_take_a_token_that_has_crossed():
    assert list(moved([39, 0, 9], {2: "swap"}).legal()) == [swap(2)]


def test_a_swap_with_nobody_left_does_nothing():
    state = moved([39, 0], {1: "swap"})
    assert (state.player, state.tokens) == (None, [41, 1])


def test_landing_on_the_star_is_not_enough():
    state = moved([38, 0], {})
    assert (state.tokens, state.round, state.player) == ([40, 1], 2, 0)


def test_a_square_can_carry_a_token_across():
    assert moved([36, 40], {38: "forward"}).places() == [1, 2]


def test_the_first_to_cross_wins_however_far_the_others_go():
    state = moved([38, 40, 7], {})
    assert state.events[-1] == {"type": "end", "tokens": [41, 42, 8], "places": [1, 2, 3]}
    assert (state.player, state.legal()) == (None, ())


def test_the_others_are_placed_by_square_then_by_macaron():
    state = moved([11, 10, 20, 40], {}, macarons=[3, 1, 0, 2])
    assert (state.tokens, state.places()) == ([13, 13, 21, 44], [4, 3, 2, 1])


def test_at_max_rounds_places_go_by_square():
    assert moved([0, 9, 4], {}, max_rounds=1).places() == [3, 1, 2]


def test_places_are_refused_before_the_end_and_actions_after_it():
    with pytest.raises(ValueError, match="not over"):
        table([1], [2]).places()
    with pytest.raises(ValueError, match="is over"):
        moved([40, 0], {}).apply(PASS)
