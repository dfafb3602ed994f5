"""The JSON that bots are written against, spelled out in full."""

from arena.games.bouffon.game import Bouffon
from tests.games.tables import DRAW, J, after, play, table

GAME = Bouffon({})


def test_the_view_in_a_trick():
    hands = [5, 1, 1, 2, 2], [J, 2, 7, 7, 9], [3] * 5, [4] * 5
    state = table(*hands, pile=[8] * 40, order=[0, 1, 3, 2], tokens=[7, 6, 3, 4])
    state.round = 3
    assert after(state, play(5)).view(1) == {
        "you": 1,
        "phase": "cards",
        "round": 3,
        "hand": [0, 2, 7, 7, 9],
        "hand_sizes": [4, 5, 5, 5],
        "pile": 40,
        "drawn": False,
        "top": {"player": 0, "size": 1, "value": 5},
        "trick": {"number": 1, "leader": 0, "cards": [5], "to_act": [3, 2]},
        "order": [0, 1, 3, 2],
        "finished": [],
        "tokens": [7, 6, 3, 4],
        "moves": None,
    }


def test_the_view_at_a_swap():
    state = table([1], [2, 9], [1, 1], [3], pile=[], order=[0, 1, 3, 2], tokens=[7, 6, 3, 4])
    after(state, play(1), play(2), play(3), {"type": "pass"}, play(9))
    assert state.view(state.player) == {
        "you": 1,
        "phase": "board",
        "round": 1,
        "hand": [],
        "hand_sizes": [0, 0, 2, 0],
        "pile": 4,
        "drawn": False,
        "top": None,
        "trick": None,
        "order": [0, 1, 3, 2],
        "finished": [0, 3, 1, 2],
        "tokens": [11, 8, 3, 7],
        "moves": {"to_move": [2], "triggered": [11, 8], "crossed": [], "next_order": [2, 3, 1, 0]},
    }


def test_a_deal_shows_each_player_only_their_own_hand():
    state = GAME.start(3, b"seed")
    hands = [None, list(state.hands[1]), None]
    assert GAME.events_for(state, 1, 0) == [
        {"type": "deal", "round": 1, "order": [0, 1, 2], "tokens": [0, 0, 0], "hands": hands}
    ]


def test_only_the_player_who_draws_sees_the_card():
    state = after(table([J, 7, 1], [2], pile=[4]), play(J, 7), DRAW)
    played = {"type": "play", "player": 0, "cards": [0, 7], "value": 7}
    assert GAME.events_for(state, 0, 0) == [played, {"type": "draw", "player": 1, "card": None}]
    assert GAME.events_for(state, 1, 0) == [played, {"type": "draw", "player": 1, "card": 4}]


def test_a_reply_may_list_its_cards_in_any_order():
    assert GAME.normalise({"type": "play", "cards": [7, 0], "value": 7}) == play(J, 7)


def test_a_malformed_reply_is_left_for_the_referee_to_refuse():
    for action in ({}, {"cards": None}, {"cards": [1, "2"]}, {"cards": [[2], 1]}):
        assert GAME.normalise(action) == action


def test_the_default_rules():
    squares = GAME.rules["board"]["squares"]
    assert GAME.rules == {
        "deck": {"values": 10, "copies": 5, "jokers": 10},
        "hand_size": 5,
        "joker_max": 10,
        "must_beat": True,
        "trick": "one_lap",
        "returned_cards": "shuffled",
        "orphan_lead": "first_position",
        "board": {"star": 40, "squares": squares},
        "max_tricks": 200,
        "max_rounds": 200,
    }
    assert squares == [
        {"square": 5, "effect": "forward"},
        {"square": 8, "effect": "swap"},
        {"square": 11, "effect": "bouffon"},
        {"square": 13, "effect": "green", "to": 19},
        {"square": 18, "effect": "back"},
        {"square": 22, "effect": "swap"},
        {"square": 24, "effect": "forward"},
        {"square": 27, "effect": "bouffon"},
        {"square": 32, "effect": "purple", "to": 26},
        {"square": 37, "effect": "back"},
    ]
