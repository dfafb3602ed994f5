"""Test that another game works with no change to the engine."""

import json

import pytest

import arena
from tests.support import HAS_SANDBOX, ROOT, cli, write, write_bot, write_league

DICE = (ROOT / "arena/games/liars_dice.py").read_text()


@pytest.fixture
def dice(tmp_path):
    write(tmp_path / "dice.py", DICE)
    write_bot(tmp_path / "bots/first.py")
    write_league(tmp_path / "league.yaml", "bots/*", *["builtin:random"] * 2, game="dice.py", rules={}, seats="2-3")
    return tmp_path


@pytest.mark.slow
def test_every_command_works_for_a_game_in_a_file(dice):
    def command(*arguments, **options):
        return cli(*arguments, cwd=dice, **options).stdout

    assert ("Sandbox: landlock" in command("run", "league.yaml", "--out", "out")) == HAS_SANDBOX
    assert [row["faults"] for row in json.loads(command("standings", "out", "--format", "json"))] == [0, 0, 0]
    assert "passed" in command("check", "bots/first.py", "--league", "league.yaml")
    assert "verdict" in command("compare", "bots/first.py", "builtin:random", "--game", "liars_dice", "--max-games", 20)
    assert "Result" in command("play", "--game", "dice.py", input="1\n" * 1000)
    assert "ok " in command("check-game", "dice.py")
    game = next(game["id"] for game in arena.load(dice / "out").games() if "first" in game["bots"])
    assert command("replay", "out", game, "--as", "first") != command("replay", "out", game)
    assert "chose differently on 0 of" in command("replay", "out", game, "--into", "bots/first.py")

    write(dice / "dice.py", DICE + "\n# changed\n")
    assert "the game's file changed" in cli("run", "league.yaml", "--out", "out", cwd=dice, status=2).stderr
    assert "Result" in command("replay", "out", game)


def test_an_exception_in_a_game_names_it_and_blames_no_bot(dice):
    write(dice / "dice.py", DICE + "\nLiarsDice.events_for = lambda *arguments: 1 / 0\n")
    failure = cli("run", "league.yaml", "--out", "out", cwd=dice, status=1).stderr
    assert "game 'liars_dice'" in failure
    assert "ZeroDivisionError" in failure
    assert "dice.py, line" in failure
    assert list(arena.load(dice / "out").games()) == []


@pytest.mark.parametrize(
    ("source", "status", "message"), [("x = 1", 2, "exactly one subclass"), ("oops(", 1, "SyntaxError")]
)
def test_a_file_that_does_not_define_a_game_is_refused(dice, source, status, message):
    write(dice / "dice.py", source)
    assert message in cli("run", "league.yaml", cwd=dice, status=status).stderr
