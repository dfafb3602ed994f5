import pytest

from arena.practice import local_game


@pytest.fixture(autouse=True)
def own_saved_games(tmp_path, monkeypatch):
    """Keep a test from going on with the game of an earlier one."""
    monkeypatch.setattr(local_game, "cache_folder", lambda _: tmp_path)
