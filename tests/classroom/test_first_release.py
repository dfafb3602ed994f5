"""A class that release 1.0 ran and graded."""

import csv
import io
import shutil

import pytest

import arena
from tests.released.record_class import GRADES, STORE, play, set_out
from tests.support import cli

# Ranks count the attempt that Dee Moe replaced, as they did. Their ranges are worked out better now.
ESTIMATES = {"rank_best", "rank_worst", "within_luck", "note"}


@pytest.fixture
def course(tmp_path):
    set_out(tmp_path)
    (tmp_path / "out").mkdir()
    shutil.copy(STORE, tmp_path / "out/results.sqlite")
    return tmp_path


def test_it_is_graded_as_it_was_in_the_same_columns(course):
    then = list(csv.DictReader(io.StringIO(GRADES.read_text("utf-8-sig"))))
    shutil.copy(GRADES, course / "out/grades.csv")
    done = cli("grades", course / "out")
    now = list(csv.DictReader(io.StringIO(done.stdout)))
    assert list(now[0])[: len(then[0])] == list(then[0])
    for before, after in zip(then, now, strict=True):
        assert {key: after[key] for key in before.keys() - ESTIMATES} == {
            key: before[key] for key in before.keys() - ESTIMATES
        }
    assert "changed" not in done.stderr
    assert "edited" not in done.stderr


def test_a_download_that_is_sorted_otherwise_now_needs_an_update_which_keeps_the_games_that_still_count(course):
    replaced_attempt = "51001-88001 - Dee Moe - Nov 3, 2026 915 AM"
    before = list(arena.load(course / "out").games())
    with pytest.raises(arena.InputError, match=f"{replaced_attempt} is no longer in the league"):
        play(course, 10)
    results = play(course, 10, update=True)
    kept = {game["id"] for game in before} & {game["id"] for game in results.games()}
    assert kept == {game["id"] for game in before if replaced_attempt not in game["bots"]}
    assert len(kept) == 32
    assert [row["bot"] for row in arena.grade(results.folder).rows if row["id"] == "004"] == ["Dee Moe"]
