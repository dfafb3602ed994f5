"""Release 1.0 kept no recipes, and read some submissions otherwise. Its results go on as it would have played them."""

import json
import shutil

import pytest

from arena.submissions.languages.first_release import recipe_then
from tests.released.record_projects import HERE, STORE, outcomes, play, set_out
from tests.support import needs, row_of

pytestmark = needs("c")


@pytest.fixture
def course(tmp_path):
    set_out(tmp_path / "in")
    (tmp_path / "out").mkdir()
    shutil.copyfile(STORE, tmp_path / "out/results.sqlite")
    return tmp_path


def test_its_versions_keep_their_recipes_and_say_what_would_now_be_done(course):
    notes = []
    play(course, 6)
    results = play(course, 12, progress=lambda progress: notes.append(progress.message))
    assert outcomes(results) == json.loads((HERE / "projects.json").read_text())
    told = {note.partition(":")[0]: note for note in notes if "release 1.0" in note}
    assert told.keys() == {"copied", "made"}
    assert "would ask" in told["copied"]
    assert "Build: its Makefile" in told["made"]


def test_an_update_takes_in_what_it_left_out_and_keeps_its_games(course):
    before = outcomes(play(course, 6))
    results = play(course, 6, update=True)
    assert outcomes(results)[: len(before)] == before
    assert row_of(results, "lone")["games"] > 0


def test_a_link_out_of_the_bot_counts_as_an_empty_source_file():
    assert recipe_then({"bot.py": b"input()", "cards.py": "/shared/cards.py"}).entry == "bot.py"
