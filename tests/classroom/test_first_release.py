"""Test grading on a class that release 1.0 ran and graded."""

import csv
import io
import shutil

import pytest

import arena
from tests.released.record_class import GRADES, STORE, play, set_out
from tests.support import cli

# These columns may differ from release 1.0, which estimated the ranges of ranks in another way. The ranks themselves
# must not differ, so they still count the attempt that Dee Moe replaced.
ESTIMATED_COLUMNS = {"rank_best", "rank_worst", "within_luck", "note"}


@pytest.fixture
def course(tmp_path):
    set_out(tmp_path)
    (tmp_path / "out").mkdir()
    shutil.copy(STORE, tmp_path / "out/results.sqlite")
    return tmp_path


def test_the_class_gets_the_same_grades_in_the_same_columns(course):
    old_rows = list(csv.DictReader(io.StringIO(GRADES.read_text("utf-8-sig"))))
    shutil.copy(GRADES, course / "out/grades.csv")
    completed = cli("grades", course / "out", "--accept", "zero")
    new_rows = list(csv.DictReader(io.StringIO(completed.stdout)))
    assert list(new_rows[0])[: len(old_rows[0])] == list(old_rows[0])
    for before, after in zip(old_rows, new_rows, strict=True):
        assert {key: after[key] for key in before.keys() - ESTIMATED_COLUMNS} == {
            key: before[key] for key in before.keys() - ESTIMATED_COLUMNS
        }
    assert "changed" not in completed.stderr
    assert "edited" not in completed.stderr


def test_a_download_that_release_one_split_differently_needs_an_update_which_keeps_the_valid_games(course):
    replaced_attempt = "51001-88001 - Dee Moe - Nov 3, 2026 915 AM"
    before = list(arena.load(course / "out").games())
    with pytest.raises(arena.InputError, match=f"{replaced_attempt} is no longer in the league"):
        play(course, 10)
    results = play(course, 10, update=True)
    kept = {game["id"] for game in before} & {game["id"] for game in results.games()}
    assert kept == {game["id"] for game in before if replaced_attempt not in game["bots"]}
    assert len(kept) == 32
    assert [row["bot"] for row in arena.grade(results.folder).rows if row["id"] == "004"] == ["Dee Moe"]
