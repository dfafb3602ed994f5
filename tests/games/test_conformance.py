"""Test that the conformance check passes correct games, and names the flaw in each kind of broken game."""

import re
from pathlib import Path

import pytest

from arena import GameError, InputError, check_game
from arena.games import audit

PAGE = (Path(__file__).parents[2] / "docs/guides/games.md").read_text()
DOCUMENTED_GAME, *_ = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)

VIEW = '"card": self.cards[player]}\n\n    def places'
LEGAL = '[{"type": "keep"}, {"type": "exchange"}]'
NAME = '    name = "high_card"\n'


def view_with(code):
    return VIEW, f'"card": {code}}}\n\n    def places'


def game_with(code):
    return NAME, f"{NAME}    {code}\n"


def state_with(code):
    return "    def legal", f"    {code}\n\n    def legal"


# Each flaw has one or more pairs of old and new text, which edit the documented game, and then the words that the
# check's error must contain.
FLAWS = {
    "endless": (LEGAL, '[{"type": "keep"}]', "else None\n\n    def view", "else 0\n\n    def view", "has not ended"),
    "bad_player": ("self.player = 0", "self.player = players", "state.player is 2"),
    "no_actions": (LEGAL, "[]", "legal() is empty"),
    "repeated_action": (LEGAL, f"{LEGAL} * 2", "lists an action twice"),
    "action_not_object": (LEGAL, '["keep"]', "an action is of type str"),
    "action_fails": ("self.give_card(self.player)", "1 / 0", 'action {"type": "exchange"} does not apply: ZeroDiv'),
    "crash": ("return Deal(players, seed)", "return Deal(players, seed) if players < 4 else {}[0]", "at 4 players"),
    "set_in_view": (*view_with("{1}"), "the view, at 'card', holds {1}, which is not JSON"),
    "nan_in_view": (*view_with("float('nan')"), "not JSON"),
    "number_key": (*view_with("{1: 2}"), "JSON keys are text"),
    "wide_integer": (*view_with("2**31"), "32 signed bits"),
    "shared_view": (*view_with("self.cards"), "changing a view changed the game"),
    "untyped_event": ("{**action, ", "{", 'has no "type"'),
    "bytes_in_event": ("{**action, ", '{**action, "x": b"", ', "an event, at 'x', holds b''"),
    "changing_event": ("{**action, ", '{**action, "pile": self.pile, ', "an event changed"),
    "bytes_seen": ("== player else None", '== player else {"x": b""}', "an event from seen_by()"),
    "events_for": (*game_with("def events_for(self, state, player, start): return state.events[start:]"), "disagree"),
    "places_from_0": ("[1 + sum(", "[sum(", "places() is"),
    "shallow_copy": (*state_with("def copy(self): return __import__('copy').copy(self)"), "changed the original"),
    "wrong_copy": (*state_with("def copy(self): return Deal(len(self.cards), b'')"), "differs from the original"),
    "unseeded": ("Random(seed)", "Random()", "luck from the seed"),
    "hash_order": ("Random(seed)", "Random(hash(seed))", "in another process"),
    "rules_not_json": (*game_with('defaults = {"suits": {1, 2}}'), "with its rules: game.rules, at 'suits', holds"),
    "rules_refused": (
        *game_with("def __init__(self, rules): super().__init__(rules); self.rules = {'x': 1}"),
        "must accept game.rules back",
    ),
    "rules_drift": (
        *game_with("def __init__(self, rules): self.rules = {'x': rules.get('x', 0) + 1}"),
        "game.rules changes",
    ),
    "nine_players": (*game_with("max_players = 9"), "seat 2 to 8"),
    "short_narration": (*game_with("def narrate(self, events, names): return []"), "one text for each event"),
    "guide_of_texts": (*game_with("def how_to_play(self): return ['Go']"), "pairs of a heading and a text"),
    "no_view_text": (*game_with("def show_view(self, view, names): pass"), "show_view() must return text"),
    "no_action_text": (*game_with("def show_action(self, action, names): pass"), "show_action() must return text"),
    "trusting_normalise": (
        *game_with("def normalise(self, action): return {'type': action.get('type', '').lower()}"),
        "in normalise)",
    ),
}


def test_the_documented_game_passes(tmp_path):
    path = tmp_path / "high_card.py"
    path.write_text(DOCUMENTED_GAME)
    assert re.search(r"\b35 random games\b.*\b2 to 8\b", "\n".join(check_game(str(path))))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["bouffon", "liars_dice"])
def test_the_games_that_ship_pass(game):
    assert re.search(r"\b7 random games\b.*\b2 to 8\b", "\n".join(check_game(game, games=1)))


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_caught_and_named(flaw, tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "MAX_DECISIONS", 200)
    *edits, expected_words = FLAWS[flaw]
    source = DOCUMENTED_GAME
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1
        source = source.replace(old, new)
    path = tmp_path / "broken.py"
    path.write_text(source)
    with pytest.raises(GameError, match=re.escape(expected_words)) as caught:
        check_game(str(path), games=2)
    assert re.search(r"broken\.py' fails (at \d players with seed \d|with its rules): ", str(caught.value))


@pytest.mark.parametrize(
    ("arguments", "expected_words"),
    [
        ({"game": "chess"}, "game 'chess'"),
        ({"game": "bouffon", "games": 0}, "1 or more"),
        ({"game": "liars_dice", "rules": {"dice": 0}}, "from 1 to 6"),
    ],
)
def test_a_bad_argument_is_an_input_error_and_not_a_game_error(arguments, expected_words):
    with pytest.raises(InputError, match=expected_words):
        check_game(**arguments)
