"""Test `arena check-model` and `arena.check_model` with real processes."""

import dataclasses
import json
import re
import subprocess
import sys

import pytest

import arena
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.positions.source import UNORDERED_FIELDS
from arena.workbench.model_differences import differences_in_legal, differences_in_position
from tests.support import ROOT, cli, league, write, write_bot
from tests.workbench.check_model.simulators import write_simulator

LOOSE_REPLY = """
print("thinking about", json.dumps(reply["legal"]))
print(json.dumps({"type": "simulate", "id": reply["id"]}))
reply["legal"] = [{"cards": None, "value": 0, "with": -1, **action} for action in reply["legal"]]
position = {key: value for key, value in reply["position"].items() if value not in (None, [])}
position["tokens"] = [float(token) for token in position["tokens"]]
print(json.dumps(reply | {"position": position | {"score": 0.5}, "nodes": 1}), end="\\r\\n")
"""
COUNTING_GAME = """
from arena.games import Game, PositionSource

class Sums(PositionSource):
    situations = ("small", "never")
    def steps(self, count, seed):
        for total in range(min(count, MAX_POSITIONS)):
            yield {"position": {"total": total}, "action": {"add": 1}, "chance": None, "legal": [{"add": 1}],
                   "next": {"total": total + 1}, "situations": ["small"]}

class Counting(Game):
    name = "counting"
    def start(self, players, seed): ...
    def position_source(self): return Sums()
"""
COUNTING_SIMULATOR = """
import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "hello":
        print(json.dumps({"ready": True}))
    else:
        after = {"total": message["position"]["total"] + 1}
        print(json.dumps({"id": message["id"], "legal": [{"add": 1}], "position": after}))
"""


def test_a_correct_simulator_passes_under_all_rules_however_loosely_it_replies(tmp_path):
    result = arena.check_model(write_simulator(tmp_path, answer=LOOSE_REPLY), positions=100, all_rules=True)
    assert (result.passed, result.fault, result.detail, result.unreached) == (True, None, "", [])
    assert result.positions == 100 * len(result.rules)
    assert {key for changes in result.rules for key in changes} == set(Bouffon.defaults)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.passed = False


def test_a_difference_is_shown_with_lines_that_reproduce_it(tmp_path):
    program = write_simulator(tmp_path, "passes the orphan lead clockwise")
    output = cli("check-model", program, "--positions", 100, status=2).stdout
    result = json.loads(cli("check-model", program, "--positions", 100, "--format", "json", status=2).stdout)

    first = result["differences"][0]
    assert f"player:\n  expected  {first['expected']}\n  got       {first['got']}\n" in output
    assert "the orphan lead" in output
    assert output.splitlines()[-2:] == result["reproduce"]
    lines = "\n".join(result["reproduce"])
    rerun_output = subprocess.run([sys.executable, program], input=lines, capture_output=True, text=True).stdout
    assert json.loads(rerun_output.splitlines()[-1])["position"]["player"] == first["got"] != first["expected"]


def test_a_fault_under_other_rules_names_those_rules(tmp_path):
    result = arena.check_model(write_simulator(tmp_path, "plays one lap"), positions=60, all_rules=True)
    assert (result.fault, result.rules[-1]) == ("difference", {"trick": "until_all_pass"})
    assert json.loads(result.reproduce[0])["rules"]["trick"] == "until_all_pass"


def test_the_leagues_rules_are_the_ones_checked(tmp_path):
    rules = league("builtin:random", rules={"joker_max": 4})
    result = arena.check_model(write_simulator(tmp_path, "has no ceiling for jokers"), positions=60, league=rules)
    assert all(action["value"] > 4 for action in result.differences[0]["extra"])
    assert result.differences[0]["extra"]


@pytest.mark.parametrize(
    ("answer", "fault", "words"),
    [
        ("assert reply['id'] < 3, 'oh no'\nprint(json.dumps(reply))", "crash", "AssertionError: oh no"),
        ("print(reply)", "bad_reply", "with double quotes"),
        ("print(json.dumps(reply), end='')", "bad_reply", "does not end with a newline"),
        ("print(json.dumps(reply | {'id': 0}))", "bad_reply", '"id" is not the message\'s, 1'),
        ("print(json.dumps(reply | {'legal': [0, 1]}))", "bad_reply", '"legal" must be a list of actions'),
        ("print(json.dumps(reply | {'position': None}))", "bad_reply", '"position" must be an object'),
        ("print(json.dumps(reply))\nsys.exit()", "crash", "Keep reading lines"),
        ("print(json.dumps({'id': 1, 'action': 0}))", "no_model", "as if to a turn"),
        (
            "answer.seen = getattr(answer, 'seen', []) + reply['legal']\n"
            "print(json.dumps(reply | {'legal': answer.seen}))",
            "difference",
            "keeps from one message to the next",
        ),
    ],
)
def test_a_bad_reply_or_a_crash_is_explained(tmp_path, answer, fault, words):
    result = arena.check_model(write_simulator(tmp_path, answer=answer), positions=5, sandbox=False)
    assert (result.passed, result.fault) == (False, fault)
    assert words in result.detail


def test_a_simulator_that_hangs_runs_out_of_time(tmp_path):
    program = write_simulator(tmp_path, answer="if reply['id'] == 1:\n    print(json.dumps(reply))")
    result = arena.check_model(program, positions=5, league=league("builtin:random", limits={"startup": "2s"}))
    assert (result.fault, result.positions) == ("timeout", 1)
    assert "no reply within 2 s" in result.detail


def test_an_ordinary_bot_fails_as_no_model_without_a_timeout(tmp_path):
    result = arena.check_model(write_bot(tmp_path / "bot.py"), positions=5)
    assert result.fault == "no_model"
    assert "docs/reference/simulate.md" in result.detail
    assert "exited without a reply" in result.detail


def test_a_build_failure_is_explained(tmp_path):
    write(tmp_path / "bot/bot.yaml", "build: echo no such luck >&2; false\nrun: ./bot")
    output = cli("check-model", tmp_path / "bot", status=2).stdout
    assert "FAILED: build" in output
    assert "no such luck" in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"positions": 0}, "positions"),
        ({"seed": "soon"}, "seed"),
        ({"game": "liars_dice"}, "offers no positions"),
        ({"program": 7}, "the path of a file"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    with pytest.raises(arena.InputError, match=words):
        arena.check_model(**{"program": "builtin:random", **arguments})


def test_another_game_needs_only_a_position_source_and_unreached_situations_are_reported(tmp_path):
    game, program = (
        write(tmp_path / "game.py", f"MAX_POSITIONS = 9{COUNTING_GAME}"),
        write(tmp_path / "mine.py", COUNTING_SIMULATOR),
    )
    output = cli("check-model", program, "--game", game).stdout
    assert re.search(r"\bagrees\b.* 9 positions", output)
    assert re.search(r"not checked: never\b(?!,)", output)


def test_a_game_that_gives_no_positions_is_an_error(tmp_path):
    game, program = (
        write(tmp_path / "game.py", f"MAX_POSITIONS = 0{COUNTING_GAME}"),
        write(tmp_path / "mine.py", COUNTING_SIMULATOR),
    )
    with pytest.raises(arena.GameError, match="gave no positions"):
        arena.check_model(program, game=str(game))


def test_the_example_in_the_manual_is_correct(tmp_path):
    page = (ROOT / "docs/reference/simulate.md").read_text()
    [request], [reply] = re.findall(r"(?m)^> (\{.*)", page), re.findall(r"(?m)^< (\{.*)", page)
    game = Bouffon({"deck": {"values": 4, "copies": 2, "jokers": 1}, "hand_size": 2})
    lines = json.dumps({"type": "hello", "rules": game.rules}) + f"\n{request}\n"
    completed = subprocess.run([sys.executable, write_simulator(tmp_path)], input=lines, capture_output=True, text=True)
    documented, actual = json.loads(reply), json.loads(completed.stdout.splitlines()[-1])
    assert differences_in_legal(documented["legal"], actual["legal"], game.normalise) == []
    assert differences_in_position(documented["position"], actual["position"], UNORDERED_FIELDS) == []
