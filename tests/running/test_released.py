"""What a release stored keeps opening, and a seed keeps giving the same games."""

import json
import shutil
from pathlib import Path

import pytest

import arena
from arena.store.database import FORMAT_VERSION
from tests.support import cli

RELEASED = Path(__file__).with_name("released")
GAMES = [json.loads(line) for line in (RELEASED / "export.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_store_opens_whole_and_can_be_played_on(tmp_path, version):
    shutil.copy(RELEASED / f"format-{version}.sqlite", tmp_path / "results.sqlite")
    results = arena.load(tmp_path)
    assert list(results.games(events=True)) == GAMES
    for row, then in zip(results.standings(), json.loads((RELEASED / "standings.json").read_text()), strict=True):
        assert {key: row[key] for key in then} == then
    assert "| round 1" in cli("logs", tmp_path, "tired").stdout
    forfeited = next(game["id"] for game in GAMES if game["faults"])
    assert "It faults (illegal_action)" in cli("replay", tmp_path, forfeited, "--into", RELEASED / "tired.py").stdout
    assert list(arena.run(RELEASED / "league.yaml", tmp_path).games(events=True)) == GAMES


def test_a_seed_gives_the_games_that_it_always_gave(tmp_path):
    assert list(arena.run(RELEASED / "league.yaml", tmp_path).games(events=True)) == GAMES
