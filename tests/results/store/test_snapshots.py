"""Test that a snapshot keeps seeing one moment of a store, whatever a run does in the meantime."""

import pytest

import arena
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from tests.results.store.stores import copy_store
from tests.support import RELEASED, TINY_RULES, start_cli, wait_until, write_league


def read_everything(store):
    return Standings(store).rows(times=True), list(store.games()), list(store.logs("ben")), store.settings


def test_a_snapshot_does_not_change_when_games_are_added_and_set_aside(folder, config):
    live_reader = StoreReader(folder)
    snapshot = live_reader.snapshot()
    before = read_everything(snapshot)
    arena.run(config | {"seats": 2, "games_per_bot": 12}, folder, workers=1, update=True)
    assert read_everything(snapshot) == before
    assert list(live_reader.games()) != before[1]


def test_a_snapshot_does_not_read_the_store_that_replaced_its_own(folder, config):
    snapshot = StoreReader(folder).snapshot()
    arena.run(config | {"seed": 2**90}, folder, workers=1, fresh=True)
    with pytest.raises(arena.InputError, match="A new run replaced"):
        list(snapshot.games())


@pytest.mark.slow
def test_reading_during_a_run_reports_no_damage(tmp_path):
    league = write_league(tmp_path / "league.yaml", *["builtin:random"] * 6, games_per_bot=400, rules=TINY_RULES)
    totals = set()
    with start_cli("run", league, "--out", tmp_path, "--workers", 1) as run:
        wait_until((tmp_path / "results.sqlite").exists)
        finished = False
        while not finished:
            finished = run.poll() is not None
            store = StoreReader(tmp_path).snapshot()
            store.verify()
            totals.add(sum(row["games"] for row in Standings(store).rows(times=True)) // 2 + store.games_to_play())
    assert run.returncode == 0
    assert totals - {0} == {1200}


def test_a_versions_tables_leave_out_those_that_are_only_planned(tmp_path):
    store = StoreReader(copy_store(RELEASED / "format-1-round_robin-unfinished.sqlite", tmp_path))
    assert store.games_to_play()
    for bot in store.bots():
        played = {game.table for game in store.games() if bot.name in game.bots}
        assert {table.first_game for table in store.tables_of(bot.version)} == played
