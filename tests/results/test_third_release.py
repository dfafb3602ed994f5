"""Test that folders of format 3, which release 3.0 made, open completely and continue as they did then."""

import sqlite3
import time
from contextlib import closing
from functools import partial

import pytest

import arena
from arena.results.store.reader import StoreReader
from arena.server import tokens
from arena.server.competition import open_competition
from tests.released import record_format_3 as record
from tests.released.checks import (
    assert_as_recorded,
    assert_opens_and_stays_unchanged,
    assert_store_as_recorded,
    sign_in_as,
    unpack_recorded,
)
from tests.released.record_format_2 import (
    FIRST_BUDGET,
    climb,
    games_in,
    process_of_slow,
    resume,
    served,
    tune,
    tune_on,
    without,
)
from tests.server.servers import InProcessServer
from tests.server.test_practice import screen_of
from tests.support import cli


@pytest.fixture
def unpack(tmp_path):
    return partial(unpack_recorded, record.RECORDED, tmp_path)


def assert_grades_as_recorded(results, expected):
    for part, actual in record.grades_in(results).items():
        assert_as_recorded(actual, expected[part], part)


@pytest.mark.parametrize("name", record.RECORDERS)
def test_a_folder_opens_completely_and_reading_changes_nothing(unpack, name):
    assert_opens_and_stays_unchanged(*unpack(name))


@pytest.mark.parametrize("file_name", ["results.sqlite", "server.sqlite"])
def test_every_sql_table_has_rows_in_some_recorded_folder(unpack, tmp_path, file_name):
    for name in record.RECORDERS:
        unpack(name)
    tables, filled = set(), set()
    for path in tmp_path.rglob(file_name):
        with closing(sqlite3.connect(path)) as database:
            names = {name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            tables |= names
            filled |= {name for name in names if database.execute(f"SELECT 1 FROM {name}").fetchone()}
    assert filled and filled == tables


def test_a_finished_league_keeps_the_moves_of_its_logs_and_has_nothing_left_to_play(unpack):
    folder, expected = unpack("finished")
    game = next(arena.load(folder / "out").games_of("talker"))["id"]
    assert "talker printed: thinking\n  talker plays" in cli("replay", folder / "out", game, "--as", "talker").stdout
    assert process_of_slow(folder / "out") == expected["process"]
    resume(folder)
    assert_as_recorded(games_in(folder / "out"), expected["games"])


def test_an_unfinished_league_resumes_to_the_recorded_games(unpack):
    folder, expected = unpack("unfinished")
    assert len(expected["games"]) < len(expected["afterwards"]["games"])
    assert_as_recorded(resume(folder), without({"origin"}, expected["afterwards"]))  # The bots moved.


def test_a_ladder_takes_another_version_and_goes_on(unpack):
    folder, expected = unpack("ladder")
    assert_as_recorded(climb(folder), expected["afterwards"])


def test_a_tuning_gives_its_result_again_and_searches_on_with_a_larger_budget(unpack):
    folder, expected = unpack("tuning")
    assert_as_recorded(tune(folder, FIRST_BUDGET), expected["result"])
    assert_as_recorded(tune_on(folder), expected["afterwards"])


def test_a_game_that_was_dealt_again_on_a_cluster_keeps_its_deal_and_its_worker(unpack):
    folder, expected = unpack("redealt")
    store = StoreReader(folder / "out")
    assert [redeal.game for redeal in store.redeals_at(21)] == [34]
    assert store.workers_by_table().keys() == {1, 21}
    assert record.what_bots_were_sent(folder / "out", "worn", 33, 34, 35) == expected["sent"]


def test_paired_deals_can_still_be_replayed(unpack):
    folder, expected = unpack("paired")
    assert StoreReader(folder / "out").has_paired_deals(1)
    assert record.what_bots_were_sent(folder / "out", "last", 1, 2, 32) == expected["sent"]


def test_a_class_keeps_its_grades_answers_and_open_questions_also_after_another_run(unpack):
    folder, expected = unpack("class")
    assert {entry["entry"] for entry in expected["history"]} == {"answer", "given", "typed", "override", "work"}
    assert_grades_as_recorded(folder / "out", expected)
    resume(folder)
    (folder / "out/grades.csv").unlink()
    assert_as_recorded(arena.grade(folder / "out").rows, expected["grades"])


def test_a_competitions_token_holds_for_as_long_as_it_did(unpack, monkeypatch):
    folder, expected = unpack("competition")
    with closing(open_competition(folder / "out").database) as database:
        monkeypatch.setattr(time, "time", lambda: expected["at"])
        assert tokens.account_for_secret(database, expected["token"], tokens.TOKEN).name == "Di Moe"


def test_a_competition_is_served_again_with_its_teams_log_queue_and_practice_game(unpack):
    folder, expected = unpack("competition")
    sent = expected["sent"]
    with InProcessServer(folder / "league.yaml") as server:
        names = "Teacher", "Ann Lee", "Ben Roe", "Cy Poe", "Di Moe", "Ed Zoe"
        teacher, *students = (sign_in_as(server, name) for name in names)
        di = students[3]
        assert_as_recorded(served(server, di), expected["served"])
        graded = [student.api("GET", "/status").json()["graded"] for student in students]
        assert graded == [sent[name] for name in ("Ann", "Ann", "Cy", "Cy", "Ed")]
        assert "on 2099-11-06 12:00 (UTC), by an extension" in di.text("/me")
        assert "This review is of" in di.text(f"/versions/{sent['Cy']}/explain")
        assert "illness" in teacher.text("/staff/log")
        practice = screen_of(di)
        practice.ask("look", game=expected["practice"]["id"])
        assert_as_recorded(practice.next_turn()["view"], expected["practice"]["view"])


def test_a_closed_competition_keeps_its_final_and_the_grades_that_it_showed(unpack):
    folder, expected = unpack("closed")
    final = folder / "out/final"
    assert_store_as_recorded(final, expected["final"])
    assert_grades_as_recorded(final, expected["final"])
    with InProcessServer(folder / "league.yaml") as server:
        assert "7 <small>out of 10" in sign_in_as(server, "Cy Poe").text("/me/grade")
        sign_in_as(server, "Teacher").close()
    assert_grades_as_recorded(final, expected["final"])
