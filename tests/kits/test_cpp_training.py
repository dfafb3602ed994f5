"""Compile stand-alone programs against the C++ kit, and compare their games with the Python rules."""

import json
import re
import shutil
import subprocess
from random import Random

import pytest

from arena.games.bouffon.actions import SWAPS
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.rules import Rules
from arena.submissions.languages.kits import KITS_FOLDER
from tests.support import ROOT, needs

pytestmark = needs("cpp")


def build(source, folder):
    compiler = next(filter(None, map(shutil.which, ["c++", "g++", "clang++"])))
    program = folder / "program.exe"
    options = [
        "-std=c++20",
        "-Wall",
        "-Wextra",
        "-Werror",
        *(f"-I{KITS_FOLDER / kit / 'cpp'}" for kit in ("bouffon", "any_game")),
    ]
    subprocess.run([compiler, *options, source, "-o", program], check=True)
    return program


def output_of(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    return build(ROOT / "tests/kits/trainer.cpp", tmp_path_factory.mktemp("trainer"))


def test_the_documented_program_runs(tmp_path):
    [source] = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/guides/forward-model.md").read_text(), re.DOTALL)
    (tmp_path / "train.cpp").write_text(source)
    output = output_of(build(tmp_path / "train.cpp", tmp_path))
    assert re.match(r"Player 0 took place [1-4]\.", output)
    assert sum(map(int, re.findall(r"(\d+) wins", output))) == 10000


def test_the_default_rules_are_the_engines(trainer):
    assert Rules(json.loads(output_of(trainer, "rules"))).to_wire() == Rules().to_wire()


def test_a_new_game_is_dealt_and_can_be_played_to_its_end(trainer):
    games = [json.loads(line) for line in output_of(trainer, "games").splitlines()]
    for players, (start, end) in zip(range(2, 9), games, strict=True):
        assert (start["round"], start["player"], start["trick"]["number"]) == (1, 0, 1)
        assert (start["order"], start["tokens"]) == ([*range(players)], [0] * players)
        assert [*map(len, start["hands"])] == [5] * players
        assert tuple(sorted(sum(start["hands"], start["pile"]))) == Rules().deck
        assert sorted(end["places"]) == [*range(1, players + 1)] and max(end["tokens"]) > 40


def test_the_board_alone_moves_as_the_python_rules_do(trainer):
    rng, commands, expected, swaps = Random(1), [], [], 0
    for players in [*range(2, 9)] * 30:
        state = Bouffon({}).start(players, b"board")
        commands.append(f"new {players}")
        while state.player is not None:
            if state.moves:
                target = rng.choice(state.legal()).target
                commands.append(f"swap {target}")
                state.apply(SWAPS[target])
                swaps += 1
            else:
                state.finished = rng.sample(range(players), players)
                commands.append(f"macarons {' '.join(map(str, state.finished))}")
                state.hands = [()] * players
                state._end_round()
            position = {"round": state.round, "player": state.player, "tokens": state.tokens[:]}
            if state.player is None:
                position["places"] = state.places()
            else:
                position |= {"moves": state.moves.to_wire()} if state.moves else {"order": state.order[:]}
            expected.append(position)
    lines = output_of(trainer, "board", text="\n".join(commands)).splitlines()
    for line, position in zip(lines, expected, strict=True):
        assert json.loads(line).items() >= position.items()
    assert swaps > 100


def test_mistakes_are_explained(trainer):
    assert output_of(trainer, "mistakes").splitlines() == [
        *["A game needs 2 to 8 players."] * 2,
        "The deck has too few cards for this number of players.",
        *["The macarons must list every player once."] * 3,
        "This round already has its macarons. Check `on_board` first.",
    ]
