"""Test what a league may write under `rules:`."""

import json
import re
from pathlib import Path

import pytest
import yaml

from arena.common.errors import RuleError
from arena.games.bouffon.game import Bouffon
from tests.games.tables import LONG_DECK, RULINGS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("rules", "keys", "advice"),
    [
        ({"hands": 5}, ("hands",), "deck, hand_size"),
        ({"deck": 60}, ("deck",), "values, copies, jokers"),
        ({"deck": {"suits": 4}}, ("deck", "suits"), "no key 'suits'"),
        ({"deck": {"values": 0}}, ("deck", "values"), "from 1 to 100"),
        ({"deck": {"values": 1, "jokers": 0}}, ("deck",), "two hands of 5"),
        ({"hand_size": 31}, ("hand_size",), "Lower hand_size"),
        ({"hand_size": True}, ("hand_size",), "whole number"),
        ({"joker_max": 2.5}, ("joker_max",), "whole number"),
        ({"must_beat": "sometimes"}, ("must_beat",), "true or false"),
        ({"trick": "two_laps"}, ("trick",), "one_lap or until_all_pass"),
        ({"returned_cards": None}, ("returned_cards",), "shuffled or bottom"),
        ({"orphan_lead": 1}, ("orphan_lead",), "first_position or last_position"),
        ({"max_tricks": 0}, ("max_tricks",), "from 1 to"),
        ({"max_rounds": 2**40}, ("max_rounds",), "from 1 to"),
        ({"board": {"star": 0}}, ("board", "star"), "from 1 to"),
        ({"board": {"squares": "none"}}, ("board", "squares"), "5: forward"),
        ({"board": {"squares": False}}, ("board", "squares"), "5: forward"),
        ({"board": {"squares": {41: "back"}}}, ("board", "squares", 41), "from 1 to the star, 40"),
        ({"board": {"squares": {"five": "back"}}}, ("board", "squares", "five"), "from 1 to the star, 40"),
        ({"board": {"squares": {5: "back", "5": "swap"}}}, ("board", "squares", "5"), "twice"),
        ({"board": {"squares": {5: "jump"}}}, ("board", "squares", 5), "swap, bouffon, back, forward"),
        ({"board": {"squares": {5: {"blue": 9}}}}, ("board", "squares", 5), "{purple: SQUARE}"),
        ({"board": {"squares": {5: {"green": 9, "purple": 2}}}}, ("board", "squares", 5), "{purple: SQUARE}"),
        ({"board": {"squares": {5: "green"}}}, ("board", "squares", 5), "{green: SQUARE}"),
        ({"board": {"squares": {5: {"green": 41}}}}, ("board", "squares", 5, "green"), "from 0 to 40"),
        ({"board": {"squares": [{"effect": "back"}]}}, ("board", "squares", 0), "a square of its own"),
    ],
)
def test_a_bad_rule_is_refused_with_its_key_and_a_fix(rules, keys, advice):
    with pytest.raises(RuleError, match=re.escape(advice)) as caught:
        Bouffon(rules)
    assert caught.value.keys == keys


@pytest.mark.parametrize("rules", RULINGS.values(), ids=RULINGS)
def test_rules_are_accepted_back_from_the_wire(rules):
    wire = json.loads(json.dumps(Bouffon(rules).rules))
    assert Bouffon(wire).rules == wire


def test_a_partial_deck_keeps_the_other_defaults():
    assert Bouffon({"deck": {"jokers": 0}}).rules["deck"] == {"values": 10, "copies": 5, "jokers": 0}


def test_a_shorter_track_keeps_the_default_squares_that_fit():
    squares = Bouffon({"board": {"star": 18}}).rules["board"]["squares"]
    assert [square["square"] for square in squares] == [5, 8, 11, 18]


def test_a_table_seats_only_as_many_as_the_deck_can_deal():
    assert Bouffon({"hand_size": 12}).max_players == 5


def test_the_rules_page_gives_the_real_defaults():
    [block] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/reference/rules.md").read_text(), re.DOTALL)
    rules = yaml.safe_load(block)["rules"]
    assert list(rules) == list(Bouffon.defaults)
    assert Bouffon(rules).rules == Bouffon({}).rules


def test_the_long_deck_league_has_sixty_cards_of_fourteen_values():
    rules = yaml.safe_load((ROOT / "configs/long_deck.yaml").read_text())["rules"]
    assert Bouffon(rules).rules["deck"] == LONG_DECK
