"""Test that the stores of earlier releases still open, and that a seed still gives the same games."""

import json
import shutil
from pathlib import Path

import pytest

import arena
from arena.games.registry import find_game
from arena.league.bots.spec import Entry
from arena.submissions.discovery import find_bots
from tests.released.record import ESTIMATES
from tests.support import RELEASED, cli, cli_process, write_league

RELEASED_FORMATS = [1]
GAMES = [json.loads(line) for line in (RELEASED / "export.jsonl").read_text().splitlines()]


@pytest.mark.slow
@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_a_released_store_opens_whole_and_can_be_played_on(tmp_path, version):
    shutil.copy(RELEASED / f"format-{version}.sqlite", tmp_path / "results.sqlite")
    results = arena.load(tmp_path)
    assert list(results.games(events=True)) == GAMES
    for row, recorded in zip(results.standings(), json.loads((RELEASED / "standings.json").read_text()), strict=True):
        assert row.keys() >= recorded.keys()
        assert all(row[key] == recorded[key] for key in recorded.keys() - ESTIMATES)
    assert "| round 1" in cli("logs", tmp_path, "tired").stdout
    forfeited = next(game["id"] for game in GAMES if game["faults"])
    assert "It faults (illegal_action)" in cli("replay", tmp_path, forfeited, "--into", RELEASED / "tired.py").stdout
    assert list(arena.run(RELEASED / "league.yaml", tmp_path).games(events=True)) == GAMES


@pytest.mark.real_workers
def test_a_seed_gives_the_games_that_it_always_gave(tmp_path):
    assert list(arena.run(RELEASED / "league.yaml", tmp_path).games(events=True)) == GAMES


@pytest.fixture
def later_release(tmp_path):
    """Return a function that replaces some text in a copy of arena, resumes a league with it, and returns stderr."""
    shutil.copytree(Path(arena.__file__).parent, tmp_path / "later/arena")
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:heuristic")
    cli_process("run", path, "--out", tmp_path / "out")

    def run(file, old, new, status):
        source = tmp_path / "later/arena" / file
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new))
        # Python misses an edit that keeps a file's size and falls in the same second as the last one.
        shutil.rmtree(source.with_name("__pycache__"), ignore_errors=True)
        env = {"PYTHONPATH": str(tmp_path / "later")}
        return cli_process("run", path, "--out", tmp_path / "out", env=env, status=status).stderr

    return run


@pytest.mark.slow
def test_only_a_new_version_of_a_built_in_or_of_the_game_stops_a_league_from_resuming(later_release):
    assert "2 games kept" in later_release("sdk/builtin.py", "PREFIX =", "# A comment.\nPREFIX =", status=0)
    assert "heuristic has changed" in later_release("games/bouffon/game.py", 'ristic": 1', 'ristic": 2', status=2)
    assert "plays version 2" in later_release("games/bouffon/game.py", "version = 1", "version = 2", status=2)


@pytest.mark.parametrize(
    ("name", "version"),
    [("random", "0c7fc95ea289"), ("greedy", "12a1f7f657c9"), ("heuristic", "cbab2d42d94d"), ("search", "c78e6779246a")],
)
def test_the_built_ins_have_the_versions_that_stores_hold(name, version):
    [bot] = find_bots([Entry(f"builtin:{name}")], find_game("bouffon").load())
    assert bot.fingerprint.startswith(version)
