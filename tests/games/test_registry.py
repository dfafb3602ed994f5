"""Test how games are found, and what the engine assumes about the games that ship with arena."""

import subprocess
import sys

import pytest

import arena
from arena.games.registry import DEFAULT_GAME, find_game, is_builtin_game
from tests.support import write


def test_the_default_game_is_loaded_only_when_it_is_used():
    script = "import sys, arena; list(arena.play(['builtin:random'] * 2, game='liars_dice')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "arena.games.liars_dice" in loaded
    assert "arena.games.bouffon" not in loaded


def test_the_default_game_has_its_name_and_rules_that_shorten_it():
    game = find_game(DEFAULT_GAME).load()
    assert game.name == DEFAULT_GAME
    [quick], [usual] = (
        arena.play(["builtin:random"] * 2, seed=1, rules=rules, events=True) for rules in (game.quick_rules, {})
    )
    assert len(quick["events"]) < len(usual["events"]) / 4


@pytest.mark.parametrize("name", ["bouffon", "liars_dice"])
def test_a_built_in_game_ends_with_an_event_that_gives_the_places(name):
    assert is_builtin_game(name)
    [row] = arena.play(["builtin:random"] * 3, seed=1, game=name, events=True)
    assert (row["events"][-1]["type"], row["events"][-1]["places"]) == ("end", row["places"])


def test_a_plug_in_is_recognised_as_not_built_in_without_loading_it(tmp_path, monkeypatch):
    write(tmp_path / "chess-1.dist-info/METADATA", "Name: chess\nVersion: 1\n")
    write(tmp_path / "chess-1.dist-info/entry_points.txt", "[arena.games]\nchess = no_such_module:Chess\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert not is_builtin_game("chess")
    assert not is_builtin_game("not_installed")
    with pytest.raises(arena.GameError, match="no_such_module"):
        find_game("chess")
