"""Test that ratings are updated without reading old games, and that the final ratings do not depend on that."""

from statistics import fmean

import pytest

import arena
from arena.results.ratings import cache, history
from arena.results.store.contents import StoreContents
from tests.support import TINY_RULES, league

BOTS = ["builtin:greedy", "builtin:random", "builtin:random"]


@pytest.fixture
def game_counts(monkeypatch):
    """Count the games that are read and rated, and lower the limits so that a small league acts like a large one."""
    counts = {"read": 0, "rated": 0}

    def counted(key, function):
        def call(*arguments):
            counts[key] += 1
            return function(*arguments)

        return call

    monkeypatch.setattr(StoreContents, "game", counted("read", StoreContents.game))
    monkeypatch.setattr(history, "rate", counted("rated", history.rate))
    monkeypatch.setattr(cache, "MAX_GAMES_TO_RERATE", 60)
    monkeypatch.setattr(cache, "_MAX_SHARE_OF_RUN_TIME", 1e9)
    return counts


def test_a_reader_during_a_run_reads_and_rates_only_the_latest_games(tmp_path, game_counts):
    games_per_read = []

    def read_standings(progress):
        if progress.stage == "playing" and 150 < progress.done < progress.total:
            game_counts.update(read=0, rated=0)
            rows = arena.load(tmp_path / "out").standings()
            assert sum(row["games"] for row in rows) == 2 * progress.done
            games_per_read.append(max(game_counts.values()))

    config = league(*BOTS, games_per_bot=400, rules=TINY_RULES)
    incremental = arena.run(config, tmp_path / "out", progress=read_standings)
    assert 0 < max(games_per_read) <= 60
    game_counts.update(read=0, rated=0)
    rows = incremental.standings()
    assert game_counts == {"read": 0, "rated": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "MAX_GAMES_TO_RERATE", 10**9)
        assert arena.run(config, tmp_path / "at once").standings() == rows


def test_incremental_ratings_stay_close_and_drop_tables_that_are_set_aside(tmp_path, game_counts, monkeypatch):
    def stop_late(progress):
        if progress.stage == "playing" and progress.done > 0.8 * progress.total:
            raise KeyboardInterrupt

    def standings_without_saved_ratings():
        with monkeypatch.context() as patch:
            patch.setattr(cache, "_METHOD_VERSION", -1)
            return {row["bot"]: row for row in arena.load(tmp_path).standings()}

    arena.run(league(*BOTS, games_per_bot=200, rules=TINY_RULES), tmp_path)
    for bots in ([*BOTS, "builtin:heuristic"], [*BOTS[1:], "builtin:heuristic", "builtin:heuristic"]):
        with pytest.raises(KeyboardInterrupt):
            arena.run(league(*bots, games_per_bot=400, rules=TINY_RULES), tmp_path, update=True, progress=stop_late)
        exact, incremental = standings_without_saved_ratings(), arena.load(tmp_path).standings()
        assert any(row["mu"] != exact[row["bot"]]["mu"] for row in incremental)
        # Only gaps mean anything: the level of the whole field depends on the order of the games.
        level = fmean(row["mu"] - exact[row["bot"]]["mu"] for row in incremental)
        for row in incremental:
            assert (row["games"], row["wins"]) == (exact[row["bot"]]["games"], exact[row["bot"]]["wins"])
            assert row["mu"] - level == pytest.approx(exact[row["bot"]]["mu"], abs=2 * row["sigma"])
