"""Test the generated positions, and how a simulator's reply is compared with them."""

import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.positions.source import UNORDERED_FIELDS
from arena.games.bouffon.rules import Rules
from arena.workbench.model_differences import differences_in_legal, differences_in_position

PLAY, PASS = {"type": "play", "cards": [0, 7], "value": 7}, {"type": "pass"}


def test_every_situation_of_the_default_rules_comes_up_often():
    source = Bouffon({}).position_source()
    reached = [name for step in source.steps(2000, 0) for name in step["situations"]]
    assert set(reached) == set(source.situations)
    assert min(map(reached.count, source.situations)) >= 20


def test_only_the_seed_changes_the_positions_and_simple_ones_come_first():
    first, again, other = (list(Bouffon({}).position_source().steps(100, seed)) for seed in (0, 0, 1))
    assert first == again != other
    assert len(first[0]["situations"]) == 2 < len(first[-1]["situations"])


@pytest.mark.parametrize(
    "rules",
    [
        {"returned_cards": "bottom", "trick": "until_all_pass"},
        {"deck": {"values": 1, "copies": 2, "jokers": 0}, "hand_size": 1},
        {"max_tricks": 1, "max_rounds": 1, "board": {"star": 1}},
        {"hand_size": 30},
    ],
)
def test_positions_are_consistent_under_extreme_rules(rules):
    parsed_rules, steps = Rules(rules), list(Bouffon(rules).position_source().steps(100, 0))
    assert len(steps) == 100
    for step in steps:
        position = step["position"]
        in_play = position["trick"]["cards"] if position["trick"] else []
        assert sorted(sum(position["hands"], position["pile"] + position["bottom"] + in_play)) == list(
            parsed_rules.deck
        )
        assert step["action"] in step["legal"]
        assert max(position["tokens"]) <= parsed_rules.star or position["moves"]["crossed"]
        assert [len(hand) for hand in step["chance"]["deal"]] == [parsed_rules.hand_size] * len(position["order"])


@pytest.mark.parametrize(
    ("actual_reply", "missing", "extra"),
    [([PLAY], [PASS], []), ([PLAY, PASS, PASS], [], [PASS]), ([PASS, {"type": "play"}], [PLAY], [{"type": "play"}])],
)
def test_a_missing_repeated_or_partial_action_is_a_difference(actual_reply, missing, extra):
    [difference] = differences_in_legal([PLAY, PASS], actual_reply, Bouffon({}).normalise)
    assert (difference["missing"], difference["extra"]) == (missing, extra)


@pytest.mark.parametrize(
    ("expected", "actual_reply", "field"),
    [
        ({"drawn": False}, {"drawn": 0}, "drawn"),
        ({"player": 1}, {"player": True}, "player"),
        ({"player": 0}, {}, "player"),
        ({"top": None}, {"top": {"size": 0}}, "top"),
        ({"order": [0, 1]}, {"order": [1, 0]}, "order"),
        ({"pile": [1, 1, 2]}, {"pile": [1, 2, 2]}, "pile"),
        ({"hands": [[1], [2]]}, {"hands": [[1], [2], []]}, "hands"),
        ({"hands": [[1], [2, 3]]}, {"hands": [[1], [2, "3"]]}, "hands[1]"),
        ({"trick": {"to_act": []}}, {"trick": {"to_act": [0]}}, "trick.to_act"),
    ],
)
def test_leniency_hides_no_real_difference(expected, actual_reply, field):
    assert [
        difference["field"] for difference in differences_in_position(expected, actual_reply, UNORDERED_FIELDS)
    ] == [field]
