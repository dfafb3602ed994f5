"""Test `arena similar` on one small class, which has every kind of copy and of innocent similarity."""

import json
import re
import shutil
import stat
from random import Random

import pytest

import arena
from arena.classroom.similarity.compared_bots import find_published_folder
from arena.submissions.languages.kits import kit_tree
from bench.similar import disguises
from bench.similar.classes import written_bots
from tests.support import ROOT, cli, league, needs, write

pytestmark = [needs("javascript"), pytest.mark.compares_play]

BOTS = {bot.name: bot for bot in written_bots("tuning")}
TUTORIAL = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorials/tutorial.md").read_text(), re.DOTALL)[0]
HOSTILE = "<script>alert(1)</script>\x1b[2J"


def disguised(disguise, text):
    return disguise("strategy.py", text, Random(0))


def write_submission(folder, strategy=None, language="python"):
    for name, data in kit_tree(language).items():
        write(folder / name, strategy if strategy and name.startswith("strategy") else data)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    ada, ray = BOTS["ada"].text, BOTS["ray"].text
    for name in ("ada", "lou", "max", "dov", "joy", "kim"):
        write_submission(folder / "in" / name, BOTS[name].text)
    for name in ("ada-translated", "eli", "fay-translated"):
        write_submission(folder / "in" / name, BOTS[name].text, "javascript")
    write(folder / "in/fay.py", BOTS["fay"].text)
    write_submission(folder / "in/ada-broken", ada.replace("score += 100", f"score += 100  # {HOSTILE}") + "\ndef (")
    cells = [{"cell_type": "code", "source": disguised(disguises.reordered, ray)}]
    write(folder / "in/notebook.ipynb", json.dumps({"cells": cells}))
    write_submission(folder / "teacher", ray)
    write_submission(folder / "in/idle")
    write_submission(folder / "in/idle-too")
    write_submission(folder / "in/idle-padded", disguised(disguises.padded, kit_tree("python")["strategy.py"].decode()))
    write_submission(folder / "in/pupil", TUTORIAL)
    write_submission(folder / "in/pupil-too", disguised(disguises.renamed, TUTORIAL))
    write_submission(
        folder / "in/importer", "from arena.games.bouffon.bots import (\n  greedy as g,\n)\nchoose = g.choose\n"
    )
    write_submission(
        folder / "in/crasher", "# from arena.games.bouffon.bots import search\nchoose = lambda view, legal: 1 / 0\n"
    )
    config = league(folder / "in/*", staff=[str(folder / "teacher")], seats=4, games_per_bot=1)
    arena.run(config, folder / "out")
    shutil.rmtree(folder / "in")
    return folder / "out"


@pytest.fixture(scope="module")
def similar_run(results, tmp_path_factory):
    """Run `arena similar` with an empty cache, so that every bot has to come from the store."""
    before = (results / "results.sqlite").read_bytes()
    empty_cache = str(tmp_path_factory.mktemp("empty"))
    completed = cli("similar", results, "--format", "json", env={"ARENA_CACHE": empty_cache})
    assert (results / "results.sqlite").read_bytes() == before
    return completed


@pytest.fixture(scope="module")
def flags(similar_run):
    return {tuple(row["bots"]): row for row in json.loads(similar_run.stdout)}


def test_it_flags_the_copies_and_nothing_else(flags):
    """Three innocent pairs must not be flagged.

    The bots lou and max play exactly alike, and so do dov and eli. The bots joy and kim use random numbers in the same
    way.
    """
    assert set(flags) == {
        ("ada", "ada-broken"),
        ("ada", "ada-translated"),
        ("fay", "fay-translated"),
        ("idle", "kit:python"),
        ("idle-too", "kit:python"),
        ("idle-padded", "kit:python"),
        ("importer", "builtin:greedy"),
        ("pupil", "tutorial"),
        ("pupil-too", "tutorial"),
    }


def test_the_most_alike_come_first_and_each_says_why(flags):
    scores = [max(row["code"] or 0, row["play"] or 0) for row in flags.values()]
    assert scores == sorted(scores, reverse=True)
    translation, copy = flags["fay", "fay-translated"], flags["ada", "ada-broken"]
    assert (translation["code"], translation["play"]) == (None, 1)
    assert re.findall(r"in (code|play)\b", translation["why"]) == ["play"]
    assert (copy["play"], copy["reference"]) == (None, False)
    assert re.findall(r"in (code|play)\b", copy["why"]) == ["code"]
    assert {side["file"] for match in copy["matches"] for side in match} == {"strategy.py"}
    assert "imports the built-in" in flags["importer", "builtin:greedy"]["why"]


def test_it_says_whose_play_it_could_not_judge(similar_run):
    for reason, name in [("left out", "ada-broken"), ("crash", "crasher"), ("chance", "joy"), ("plain", "dov")]:
        assert re.search(rf"Not compared in play \(.*{reason}.*\): .*{name}", similar_run.stderr)
    assert "not a proof" in similar_run.stderr


def test_a_bot_with_nothing_but_a_staff_bots_code_is_named_and_not_flagged(similar_run):
    assert "counts as your starter code: notebook." in similar_run.stderr


def test_the_page_is_private_and_shows_code_as_text(results, similar_run):
    page = results / "similar.html"
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert "&lt;script&gt;alert(1)&lt;/script&gt;\\x1b[2J" in page.read_text()
    assert "<script" not in page.read_text()


def test_a_clone_has_the_examples_that_a_wheel_is_given():
    included = re.findall(r'(?m)^"(.*)" = "arena/published/\1"$', (ROOT / "pyproject.toml").read_text())
    assert sorted(included) == [
        "bots",
        "docs/reference/protocol.md",
        "docs/reference/sdk.md",
        "docs/tutorials/tutorial.md",
        "examples",
    ]
    assert all((find_published_folder() / path).exists() for path in included)
