"""Test that folders of format 2, which release 2.0 made, open completely and continue as they did then."""

import time
import zipfile
from functools import partial

import pytest

import arena
from arena.results.store.grade_history import GivenGrade
from arena.results.store.reader import StoreReader
from arena.server import tokens
from arena.server.competition import open_competition
from tests.released import record_format_2 as record
from tests.released.checks import (
    assert_as_recorded,
    assert_opens_and_stays_unchanged,
    assert_store_as_recorded,
    sign_in_as,
    unpack_recorded,
)
from tests.server.servers import InProcessServer
from tests.support import cli, write, write_zip


@pytest.fixture
def unpack(tmp_path):
    return partial(unpack_recorded, record.RECORDED, tmp_path)


@pytest.mark.usefixtures("ratings_with_luck_left_in")
@pytest.mark.parametrize("name", record.RECORDERS)
def test_a_folder_opens_completely_and_reading_changes_nothing(unpack, name):
    assert_opens_and_stays_unchanged(*unpack(name))


def test_ratings_that_were_saved_with_luck_left_in_are_not_used(unpack):
    folder, expected = unpack("finished")
    recorded = {row["bot"]: row for row in expected["standings"]}
    for row in arena.load(folder / "out").standings()[:-1]:
        assert row["mu"] != recorded[row["bot"]]["mu"]
        assert row["score"] == pytest.approx(recorded[row["bot"]]["score"], abs=3e-4)


def test_a_finished_league_keeps_its_logs_banks_and_processes_and_has_nothing_left_to_play(unpack):
    folder, expected = unpack("finished")
    assert "| thinking" in cli("logs", folder / "out", "talker").stdout
    assert record.process_of_slow(folder / "out") == expected["process"]
    record.resume(folder)
    assert_as_recorded(record.games_in(folder / "out"), expected["games"])


@pytest.mark.usefixtures("ratings_with_luck_left_in")
def test_an_unfinished_league_resumes_to_the_recorded_games(unpack):
    folder, expected = unpack("unfinished")
    assert len(expected["games"]) < len(expected["afterwards"]["games"])
    assert_as_recorded(record.resume(folder), record.without({"origin"}, expected["afterwards"]))  # The bots moved.
    games = {game["id"]: game for game in record.games_in(folder / "out")}
    assert_as_recorded([games[game["id"]] for game in expected["games"]], expected["games"])
    assert all(game["luck"] for game in games.values())


def test_a_class_is_graded_as_it_was_also_after_another_run(unpack):
    folder, expected = unpack("class")

    def assert_graded_as_it_was(**options):
        book = arena.grade(folder / "out", **options)
        assert_as_recorded(book.rows, expected["grades"])
        assert_as_recorded(book.matching, expected["matching"])
        assert book.changes == []

    assert_graded_as_it_was()
    assert_graded_as_it_was(league=folder / "league.yaml")
    record.resume(folder)
    assert_graded_as_it_was()


@pytest.mark.parametrize("first_step", ["run", "grades"])
def test_the_migration_carries_over_what_was_typed_into_the_grades_file(unpack, first_step):
    folder, expected = unpack("class")
    grades_file = folder / "out/grades.csv"
    write(
        grades_file,
        grades_file.read_bytes().replace(b"Ann Lee,17.64,", b"Ann Lee,19,").replace(b",0,missing", b",3,missing"),
    )
    grades_file.chmod(0o644)
    record.resume(folder) if first_step == "run" else cli("grades", folder / "out")
    assert StoreReader(folder / "out").format == 3
    assert_as_recorded(record.games_in(folder / "out"), expected["games"])
    grades_file.unlink()
    assert [row["grade"] for row in arena.grade(folder / "out").rows] == [19, 11.54, 15.67, 5, 11.54, 3]

    with zipfile.ZipFile(folder / "download.zip") as download:
        files = {name: download.read(name) for name in download.namelist()}
    changed = {name: record.bot(0) + "# Again" for name in files if "Ann Lee" in name or "Dee Moe" in name}
    write_zip(folder / "download.zip", files | changed)
    book = arena.grade(arena.run(folder / "league.yaml", folder / "out", update=True).folder)
    assert [(question["name"], question["kind"]) for question in book.questions] == [
        ("Ann Lee", "outdated"),
        ("Dee Moe", "outdated"),
        ("Ann Lee", "likeness"),  # The classmates' bots are as alike, but release 2.0 entered those.
        ("Dee Moe", "likeness"),
    ]


def test_the_report_of_a_class_gets_aliases(unpack):
    folder, _ = unpack("class")
    assert "Ann Lee" not in arena.write_report(folder / "out", review=0).index.read_text()


def test_a_ladder_takes_another_version_and_goes_on(unpack):
    folder, expected = unpack("ladder")
    afterwards = record.climb(folder)
    # The matchmaker has changed, so the new games are not those of release 2.0.
    assert_as_recorded(afterwards["games"][: len(expected["games"])], expected["games"])
    assert_as_recorded(
        *(record.without({"games"}, state["versions"]) for state in (afterwards, expected["afterwards"]))
    )
    assert [row["settled"] for row in afterwards["standings"]] == ["cap", "cap", None]


def test_a_competitions_tokens_and_links_hold_for_as_long_as_they_did(unpack, monkeypatch):
    folder, expected = unpack("competition")
    database = open_competition(folder / "out").database
    monkeypatch.setattr(time, "time", lambda: expected["at"])
    assert tokens.account_for_secret(database, expected["token"], tokens.TOKEN).name == "Ann Lee"
    assert tokens.account_for_secret(database, expected["link"], tokens.LINK).name == "Cy Poe"
    database.close()


def test_a_competition_is_served_again_with_its_accounts_uploads_and_frozen_pages(unpack):
    folder, expected = unpack("competition")
    with InProcessServer(folder / "league.yaml") as server:
        ann = sign_in_as(server, "Ann Lee")
        assert_as_recorded(record.served(server, ann), expected["served"])
        assert "2099-11-06 12:00" in ann.text("/me")
        assert "(unrated)" in ann.text("/unrated/4.html")
        [playing] = [row["version"] for row in expected["served"]["uploads"] if row["status"] == "playing"]
        assert "This review is of" in ann.text(f"/versions/{playing}/explain")
    assert_as_recorded(record.games_in(folder / "out"), expected["games"])


def test_a_closed_competition_keeps_its_final_and_its_grades(unpack):
    folder, expected = unpack("closed")
    assert_store_as_recorded(folder / "out/final", expected["final"])
    assert [row["grade"] for row in expected["grades"]] == [10, 10, 7, 0]
    assert_as_recorded(arena.grade(folder / "out/final").rows, expected["grades"])


def test_a_closed_competition_is_served_again_and_grading_it_again_changes_nothing(unpack):
    folder, expected = unpack("closed")
    with InProcessServer(folder / "league.yaml") as server:
        cy, teacher = sign_in_as(server, "Cy Poe"), sign_in_as(server, "teacher")
        assert "Cy Poe" in cy.text("/me/grade")
        assert "closed" in cy.send(status=403)["error"]
        teacher.close()
        assert "Cy Poe" in server.visitor().text("/")  # It goes on showing names.
    given = [entry for entry in StoreReader(folder / "out/final").grading_history() if isinstance(entry, GivenGrade)]
    shown = [(entry.student.name, entry.grade) for entry in given]
    assert shown == [("Ann Lee", 10), ("Cy Poe", 7)]  # The others have no account.
    assert_as_recorded(record.games_in(folder / "out/final"), expected["final"]["games"])
    assert_as_recorded(arena.grade(folder / "out/final").rows, expected["grades"])


def test_a_competition_whose_teams_changed_keeps_each_teams_bot_and_finishes_its_queue(unpack):
    folder, expected = unpack("teams")
    sent = expected["sent"]
    with InProcessServer(folder / "league.yaml") as server:
        names = "Teacher", "Ann Lee", "Ben Roe", "Cy Poe", "Di Moe", "Ed Zoe", "Flo Yu", "Gus Wu"
        teacher, ann, ben, cy, di, *_ = people = [sign_in_as(server, name) for name in names]
        statuses = {row["version"]: row["status"] for row in teacher.api("GET", "/versions").json()}
        assert [name for name, version in sent.items() if statuses[version] == "playing"] == [
            "Ann",
            "Cy",
            "Gus, first",
            "Flo",
        ]
        assert {row["version"] for row in server.standings() if row["bot"] != "random"} == {
            version for version, status in statuses.items() if status == "playing"
        }
        graded = [person.api("GET", "/status").json()["graded"] for person in people[1:]]
        assert graded == [None, *(sent[name] for name in ("Ann", "Cy", "Cy", "Ed", "Flo", "Gus, first"))]
        assert "the staff retired version 2" in people[5].text("/me")
        assert "on 2099-11-06 12:00 (UTC), by an extension" in di.text("/me")
        assert "Sent for an earlier team" in ann.text("/me")

        # The merge was made by release 2.0, and can still be parted. Ann gets back what she sent for Red.
        write(folder / "roster.csv", (folder / "roster.csv").read_text().replace("Duo", ""))
        teacher.apply_roster()
        graded = [person.api("GET", "/status").json()["graded"] for person in (ann, ben, cy, di)]
        assert graded == [sent[name] for name in ("Ann", "Ann", "Cy", "Di")]
        di.api("GET", f"/versions/{sent['Cy']}/source", 404)


def test_a_tuning_gives_its_result_again_and_searches_on_with_a_larger_budget(unpack):
    folder, expected = unpack("tuning")
    journal = folder / "out/tuning.journal"
    before = journal.read_bytes()
    assert_as_recorded(record.tune(folder, record.FIRST_BUDGET), expected["result"])
    assert_as_recorded(record.tune_on(folder), expected["afterwards"])
    assert journal.read_bytes().startswith(before)
