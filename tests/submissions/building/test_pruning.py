"""Test that the cache stays within its size limit, and never removes what a running league needs."""

import os
from random import Random

import pytest

import arena
from arena.common.limits import MB
from tests.submissions.languages.programs import python_bot, write_files
from tests.support import cli, faults_of, league, write_league


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ARENA_CACHE_SIZE", "16MB")
    return tmp_path / "cache"


def heavy_bot(folder, megabytes):
    """Write a bot of this size. It uses twice as much of the cache: once as source, and once as a build."""
    return write_files(folder, {"main.py": python_bot(folder.name), "w.bin": Random(0).randbytes(megabytes * MB)})


def built_bot_names(cache):
    return {path.read_text().split("'")[-2] for path in cache.glob("builds/*/main.py") if "'" in path.read_text()}


def play(bot):
    cli("match", bot, "builtin:random", "--league", write_league(bot.parent / "short.yaml", "builtin:random"))


def test_the_least_recently_used_items_are_removed_first(tmp_path, cache):
    bots = {name: heavy_bot(tmp_path / name, 3) for name in "abc"}
    for name in "abac":
        play(bots[name])
    assert built_bot_names(cache) >= {"a", "c"}
    assert len(list(cache.glob("sources/*"))) == 2
    sizes = (os.lstat(os.path.join(parent, name)).st_size for parent, _, names in os.walk(cache) for name in names)
    assert sum(sizes) <= 16 * MB


def test_nothing_is_removed_during_a_league_and_its_own_items_stay_afterwards(tmp_path, cache):
    seen = []

    def play_another_bot_once(progress):
        if progress.stage == "playing" and not seen:
            play(heavy_bot(tmp_path / "visitor", 9))
            seen.append(built_bot_names(cache))

    play(heavy_bot(tmp_path / "earlier", 1))
    config = league(heavy_bot(tmp_path / "playing", 9), "builtin:random")
    assert faults_of(arena.run(config, tmp_path / "out", progress=play_another_bot_once), "playing") == [None, None]
    assert seen == [{"earlier", "playing", "visitor"}]
    assert built_bot_names(cache) == {"playing", "visitor"}


def test_a_wrong_size_is_explained(tmp_path, cache):
    assert "ARENA_CACHE_SIZE" in cli("check", "builtin:random", env={"ARENA_CACHE_SIZE": "big"}, status=2).stderr
