"""Test that the reply parser handles any bytes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games.registry import find_game
from arena.referee.faults import BotFault
from arena.referee.replies import action_index, answers_turn, explain_non_reply, parse_reply

GAME = find_game("bouffon").load()
LEGAL = [{"type": "play", "cards": [0, 1], "value": 1}, {"type": "pass"}]

KEYS = st.sampled_from(["id", "action", "ready", "type", "cards", "value"]) | st.text(max_size=3)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 8)
    | st.integers()
    | st.floats()
    | st.sampled_from(["play", "pass", "0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
REPLIES = st.fixed_dictionaries({"id": st.just(7) | VALUES, "action": VALUES})
LINES = st.binary() | st.builds(
    lambda value, cut: json.dumps(value).encode()[:cut], REPLIES | VALUES, st.none() | st.integers(0, 40)
)


@given(LINES)
@settings(max_examples=400, derandomize=True, database=None, deadline=None)
def test_any_line_is_a_legal_move_a_debug_print_or_a_named_fault(line):
    reply = parse_reply(line)
    try:
        if reply is not None and answers_turn(reply, 7, last_sent=7):
            index = action_index(reply["action"], LEGAL, GAME)
            assert type(reply["id"]) is int
            assert json.dumps(reply["action"]) == str(index) or reply["action"]["type"] == LEGAL[index]["type"]
    except BotFault as fault:
        assert fault.kind in ("bad_reply", "illegal_action")
    assert "\x1b" not in explain_non_reply(line, True, "{}")


def test_an_object_matches_as_json_does_not_as_python_does():
    assert action_index({"value": 1, "cards": [1, 0], "type": "play"}, LEGAL, GAME) == 0
    for wrong in ({"value": True}, {"value": 1.0}, {"cards": [False, 1]}, {"extra": 1}):
        with pytest.raises(BotFault, match="illegal_action"):
            action_index(LEGAL[0] | wrong, LEGAL, GAME)
