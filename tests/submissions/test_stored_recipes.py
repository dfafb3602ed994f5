"""Test that a stored version continues only if it is built and started as it was in its games.

Store format 1 kept no recipes.
"""

import json
import shutil
from dataclasses import replace

import pytest

import arena
from arena.games.registry import find_game
from arena.league.bots.spec import Entry, UnusableBotError
from arena.results.store.reader import StoreReader
from arena.submissions import contents
from arena.submissions.discovery import find_bots
from arena.submissions.version_matching import assign_versions
from tests.released.record_projects import HERE, STORE, outcomes, play, set_out
from tests.support import bot_source, league, needs, row_of, write


@pytest.fixture
def course(tmp_path):
    set_out(tmp_path / "in")
    (tmp_path / "out").mkdir()
    shutil.copyfile(STORE, tmp_path / "out/results.sqlite")
    return tmp_path


def changes_in(error):
    return dict(line.removeprefix("  - ").split(" has ") for line in str(error.value).splitlines() if "  - " in line)


def test_bots_that_release_1_read_or_built_differently_count_as_changed(course):
    with pytest.raises(arena.InputError, match="--update") as error:
        play(course, 6)
    changes = changes_in(error)
    assert changes.keys() == {"copied", "linked", "made", "packed", "sharp"}
    assert changes["made"].startswith("the same files")
    assert outcomes(arena.load(course / "out")) == json.loads((HERE / "projects.json").read_text())[:12]


@needs("c")
def test_an_update_enters_them_as_new_versions_and_keeps_the_old_games_apart(course):
    results = play(course, 6, update=True)
    old, new = (row for row in results.versions() if row["bot"] == "made")
    assert (old["status"], old["games"], old["games_set_aside"], old["entry"]) == ("retired", 0, 6, None)
    assert (new["status"], new["games"], new["entry"]) == ("playing", 6, "bot.c")
    assert row_of(results, "lone")["games"] > 0
    assert play(course, 6).versions() == results.versions()


@pytest.mark.parametrize(
    ("other_file", "content", "is_changed"),
    [("cards.py", "JOKER = 0\n", False), ("player.py", bot_source("reply(-1)"), True)],
)
def test_without_a_stored_recipe_a_second_bot_among_the_files_is_a_change(tmp_path, other_file, content, is_changed):
    write(tmp_path / "ann/main.py", bot_source())
    write(tmp_path / "ann" / other_file, content)
    config = league(tmp_path / "ann", "builtin:random")
    [stored] = (bot for bot in StoreReader(arena.run(config, tmp_path / "out").folder).bots() if bot.author)
    [current] = find_bots([Entry(str(tmp_path / "ann"))], find_game("bouffon").load())
    as_in_format_1 = replace(stored, program=None)
    [bot] = assign_versions([current], [as_in_format_1], [as_in_format_1], secret=1)
    assert (bot.version != stored.version) == is_changed


def test_a_version_goes_on_when_no_recipe_would_be_found_for_its_files_today(tmp_path, monkeypatch):
    def refuse(tree, entry):
        raise UnusableBotError("Which file starts it?", "unclear")

    write(tmp_path / "ann/main.py", bot_source())
    write(tmp_path / "ann/bot.yaml", "build: 'true'\n")
    arena.run(league(tmp_path / "ann", "builtin:random", games_per_bot=2), tmp_path / "out")
    monkeypatch.setattr(contents, "detect_recipe", refuse)
    longer = league(tmp_path / "ann", "builtin:random", games_per_bot=4)
    assert row_of(arena.run(longer, tmp_path / "out"), "ann")["games"] == 4
    write(tmp_path / "ann/main.py", bot_source("reply(-1)"))
    with pytest.raises(arena.InputError) as error:
        arena.run(longer, tmp_path / "out")
    assert changes_in(error) == {"ann": "changed"}
