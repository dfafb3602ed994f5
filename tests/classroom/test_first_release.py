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


def test_it_resumes_as_it_was_read_then_and_an_update_keeps_the_games_that_still_count(course):
    notes = []
    results = play(course, 10, progress=lambda progress: notes.append(progress.message))
    assert any("run with --update before you grade" in note for note in notes)
    assert "40 games kept, 10 to play." in notes
    before = {game["id"] for game in results.games()}
    results = play(course, 10, update=True)
    assert len(before & {game["id"] for game in results.games()}) == 40
    assert [row["bot"] for row in arena.grade(results.folder).rows if row["id"] == "004"] == ["Dee Moe"]
