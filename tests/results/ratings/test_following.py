"""Ratings follow new games without reading the old ones, and end the same however they were followed."""

from statistics import fmean

import pytest

import arena
from arena.results.ratings import history, ledger
from arena.results.store.contents import Contents
from tests.support import TINY, league

BOTS = ["builtin:greedy", "builtin:random", "builtin:random"]


@pytest.fixture
def work(monkeypatch):
    """Counts the games that are read and those that are rated. A few dozen games are made to count as many."""
    done, read, rate = {"read": 0, "rated": 0}, Contents.game, history.rate

    def counted(key, function):
        def call(*arguments):
            done[key] += 1
            return function(*arguments)

        return call

    monkeypatch.setattr(Contents, "game", counted("read", read))
    monkeypatch.setattr(history, "rate", counted("rated", rate))
    monkeypatch.setattr(ledger, "QUICK_TO_RATE", 60)
    monkeypatch.setattr(ledger, "_MOST_OF_A_RUNS_TIME", 1e9)
    return done


def test_a_reader_during_a_run_reads_and_rates_only_the_latest_games(tmp_path, work):
    looks = []

    def look(progress):
        if progress.stage == "playing" and 150 < progress.done < progress.total:
            work.update(read=0, rated=0)
            rows = arena.load(tmp_path / "out").standings()
            assert sum(row["games"] for row in rows) == 2 * progress.done
            looks.append(max(work.values()))

    config = league(*BOTS, games_per_bot=400, rules=TINY)
    followed = arena.run(config, tmp_path / "out", progress=look)
    assert 0 < max(looks) <= 60
    work.update(read=0, rated=0)
    rows = followed.standings()
    assert work == {"read": 0, "rated": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "QUICK_TO_RATE", 10**9)
        assert arena.run(config, tmp_path / "at once").standings() == rows


def test_ratings_that_follow_stay_close_and_forget_what_is_set_aside(tmp_path, work, monkeypatch):
    def stop_late(progress):
        if progress.stage == "playing" and progress.done > 0.8 * progress.total:
            raise KeyboardInterrupt

    def afresh():
        with monkeypatch.context() as patch:
            patch.setattr(ledger, "_METHOD", -1)
            return {row["bot"]: row for row in arena.load(tmp_path).standings()}

    arena.run(league(*BOTS, games_per_bot=200, rules=TINY), tmp_path)
    for bots in ([*BOTS, "builtin:heuristic"], [*BOTS[1:], "builtin:heuristic", "builtin:heuristic"]):
        with pytest.raises(KeyboardInterrupt):
            arena.run(league(*bots, games_per_bot=400, rules=TINY), tmp_path, update=True, progress=stop_late)
        exact, followed = afresh(), arena.load(tmp_path).standings()
        assert any(row["mu"] != exact[row["bot"]]["mu"] for row in followed)
        # Only gaps mean anything: the level of the whole field depends on the order of the games.
        level = fmean(row["mu"] - exact[row["bot"]]["mu"] for row in followed)
        for row in followed:
            assert (row["games"], row["wins"]) == (exact[row["bot"]]["games"], exact[row["bot"]]["wins"])
            assert row["mu"] - level == pytest.approx(exact[row["bot"]]["mu"], abs=2 * row["sigma"])
