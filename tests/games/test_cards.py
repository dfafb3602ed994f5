"""Test the card half of a round, with one scenario for each rule and each ruling."""

import copy
import pickle

import pytest

from arena.games.bouffon.game import Bouffon
from tests.games.tables import DRAW, LONG_DECK, PASS, J, after, events_of_type, play, table


def legal(state):
    return list(state.legal())


@pytest.mark.parametrize("players", range(2, 9))
def test_everyone_is_dealt_five_of_sixty_cards_and_player_0_leads(players):
    view = Bouffon({}).start(players, b"seed").view(0)
    assert view["hand_sizes"] == [5] * players
    assert view["pile"] == 60 - 5 * players
    assert view["order"] == list(range(players))
    assert view["tokens"] == [0] * players
    assert view["trick"]["leader"] == 0


def test_hand_size_sets_the_deal():
    assert Bouffon({"hand_size": 7}).start(3, b"seed").view(0)["hand_sizes"] == [7, 7, 7]


def test_each_round_and_each_seed_has_its_own_deal():
    state = Bouffon({}).start(4, b"one")
    state.deal()
    first, second = (deal["hands"] for deal in events_of_type(state, "deal"))
    assert first != second
    assert Bouffon({}).start(4, b"one").events[0]["hands"] == first
    assert Bouffon({}).start(4, b"two").events[0]["hands"] != first


def test_every_card_is_as_likely_to_be_dealt():
    game = Bouffon({})
    dealt = [card for seed in range(1200) for card in game.start(2, b"%d" % seed).hands[1]]
    assert dealt.count(J) == pytest.approx(1000, abs=100)
    for value in range(1, 11):
        assert dealt.count(value) == pytest.approx(500, abs=75)


def test_a_leader_plays_one_to_four_cards_of_one_value_and_cannot_pass():
    assert legal(table([3, 3, 3, 3, 3, 8], [1])) == [play(3), play(3, 3), play(3, 3, 3), play(3, 3, 3, 3), play(8)]


def test_jokers_alone_declare_a_value():
    assert legal(table([J], [1])) == [play(J, value=value) for value in range(1, 11)]


def test_a_joker_cannot_join_or_stand_for_cards_above_ten():
    plays = legal(table([J, 10, 12], [1], deck=LONG_DECK))
    assert plays[-4:] == [play(10), play(J, value=10), play(J, 10), play(12)]


def test_a_joker_cannot_beat_a_ten():
    assert legal(after(table([10, 1], [J], deck=LONG_DECK), play(10))) == [PASS, DRAW]


@pytest.mark.parametrize(("joker_max", "highest"), [(4, 4), (12, 12), (99, 14)])
def test_joker_max_and_the_deck_both_cap_a_joker(joker_max, highest):
    assert table([J], [1], deck=LONG_DECK, joker_max=joker_max).legal()[-1].value == highest


def test_beating_takes_as_many_cards_of_a_strictly_higher_value():
    assert legal(after(table([5, 5, 1], [4, 4, 5, 5, 6, 6, 6, 9]), play(5, 5))) == [play(6, 6)]


def test_whoever_can_beat_must_even_with_a_joker():
    assert legal(after(table([9, 1], [J, 2]), play(9))) == [play(J, value=10)]


def test_without_must_beat_a_player_who_can_beat_may_pass_but_not_draw():
    assert legal(after(table([5, 1], [7], must_beat=False), play(5))) == [play(7), PASS]


def test_nobody_draws_from_an_empty_pile():
    assert legal(after(table([5, 1], [2], pile=[]), play(5))) == [PASS]


def test_a_good_draw_may_be_played_at_once_or_kept():
    state = after(table([5, 1], [2], pile=[8, 9]), play(5), DRAW)
    assert (state.player, state.hands[1], state.view(1)["drawn"]) == (1, (2, 8), True)
    assert legal(state) == [play(8), PASS]


def test_a_bad_draw_leaves_only_a_pass():
    assert legal(after(table([5, 1], [2], pile=[3, 9]), play(5), DRAW)) == [PASS]


def test_the_next_player_must_still_beat_after_another_has_drawn():
    assert legal(after(table([5, 1], [2], [7]), play(5), DRAW, PASS)) == [play(7)]


def test_turns_go_clockwise_by_position():
    state = table([6, 1], [7, 1], [5, 1], order=[2, 0, 1])
    assert [state.player, after(state, play(5)).player, after(state, play(6)).player] == [2, 0, 1]


def test_a_trick_is_one_lap_and_its_winner_leads():
    state = after(table([2, 9], [3, 1], [1, 1]), play(2), play(3), PASS)
    assert events_of_type(state, "trick_won") == [{"type": "trick_won", "player": 1}]
    assert state.view(1)["trick"] == {"number": 2, "leader": 1, "cards": [], "to_act": [2, 0]}


def test_until_all_pass_lets_a_player_who_passed_back_in():
    state = table([2, 9, 1], [10, 1], [3, 1], trick="until_all_pass", must_beat=False)
    after(state, play(2), PASS, play(3), play(9), play(10), PASS)
    assert not events_of_type(state, "trick_won")
    assert events_of_type(after(state, PASS), "trick_won") == [{"type": "trick_won", "player": 1}]


def test_until_all_pass_ends_even_when_the_top_play_has_no_owner_left():
    state = after(table([2, 1], [9], [1, 1], trick="until_all_pass"), play(2), play(9), PASS, PASS)
    assert (state.player, state.top) == (0, None)


def test_a_trick_is_shuffled_back_into_the_pile():
    state = after(table([2, 9], [3, 1], pile=[]), play(2), play(3))
    assert (sorted(state.pile.shuffled), state.pile.bottom) == ([2, 3], [])


def test_returned_cards_can_go_under_the_pile_in_the_order_played():
    state = after(table([2, 9], [J, 1], pile=[7], returned_cards="bottom"), play(2), play(J, value=3))
    assert [state.pile.draw() for _ in range(3)] == [7, 2, J]


@pytest.mark.parametrize(("orphan_lead", "leader"), [("first_position", 3), ("last_position", 1)])
def test_who_leads_when_the_winner_is_out(orphan_lead, leader):
    state = table([9], [1, 1], [1, 1], [2, 1], order=[3, 0, 2, 1], orphan_lead=orphan_lead)
    assert after(state, play(2), play(9), PASS, PASS).player == leader


def test_a_player_who_is_out_gets_no_more_turns():
    state = after(table([2, 1], [3], [4, 1]), play(2), play(3), play(4))
    assert state.view(2)["trick"]["to_act"] == [0]


def test_macarons_follow_the_order_of_going_out_and_set_the_next_positions():
    state = after(table([2, 1], [3], [4, 1]), play(2), play(3), play(4), play(1))
    assert [(event["player"], event["macaron"]) for event in events_of_type(state, "out")] == [(1, 1), (2, 2)]
    assert (state.round, state.order, state.player) == (2, [1, 2, 0], 1)


def test_the_round_ends_in_mid_trick():
    state = after(table([2], [9]), play(2))
    assert events_of_type(state, "round_end") == [{"type": "round_end", "finished": [0, 1]}]
    assert not events_of_type(state, "trick_won")


def test_at_max_tricks_players_finish_by_fewest_cards_then_position():
    state = table([1, 1], [9, 1, 1, 1], [1, 1], [10], order=[1, 2, 3, 0], max_tricks=1)
    after(state, play(9), PASS, play(10), PASS)
    assert events_of_type(state, "round_end")[0]["finished"] == [3, 2, 0, 1]


@pytest.mark.parametrize("action", [PASS, DRAW, play(7), play(2, 3), None])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    state = table([2, 3], [4])
    before = state.view(0)
    with pytest.raises(ValueError, match="not legal for player 0"):
        state.apply(action)
    assert (state.view(0), state.events) == (before, [])


def test_an_action_of_the_previous_decision_is_refused():
    state = table([2, 2], [2, 4])
    lead = state.legal()[0]
    with pytest.raises(ValueError, match="not legal for player 1"):
        after(state, lead, lead)


def test_a_copied_action_is_the_same_action():
    for action in (*table([J, 2], [1]).legal(), *after(table([5, 1], [2]), play(5)).legal()):
        assert copy.deepcopy(action) is action
        assert pickle.loads(pickle.dumps(action)) is action
