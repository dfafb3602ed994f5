"""One small class, with every sort of copy and of innocent likeness in it."""

import json
import re
import shutil
import stat
from random import Random

import pytest

import arena
from arena.classroom.similarity.subjects import published_folder
from arena.submissions.languages.kits import kit_tree
from bench.similar import disguises
from bench.similar.classes import written_bots
from tests.support import ROOT, cli, league, needs, write

pytestmark = needs("javascript")

WRITTEN = {bot.name: bot for bot in written_bots("tuning")}
[TUTORIAL, *_] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorials/tutorial.md").read_text(), re.DOTALL)
HOSTILE = "<script>alert(1)</script>\x1b[2J"


def disguised(disguise, text):
    return disguise("strategy.py", text, Random(0))


def submit(folder, strategy=None, language="python"):
    for name, data in kit_tree(language).items():
        write(folder / name, strategy if strategy and name.startswith("strategy") else data)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    ada, ray = WRITTEN["ada"].text, WRITTEN["ray"].text
    for name in ("ada", "lou", "max", "dov", "joy", "kim"):
        submit(folder / "in" / name, WRITTEN[name].text)
    for name in ("ada-translated", "eli", "fay-translated"):
        submit(folder / "in" / name, WRITTEN[name].text, "javascript")
    write(folder / "in/fay.py", WRITTEN["fay"].text)
    submit(folder / "in/ada-broken", ada.replace("score += 100", f"score += 100  # {HOSTILE}") + "\ndef (")
    cells = [{"cell_type": "code", "source": disguised(disguises.reordered, ray)}]
    write(folder / "in/notebook.ipynb", json.dumps({"cells": cells}))
    submit(folder / "teacher", ray)
    submit(folder / "in/idle")
    submit(folder / "in/idle-too")
    submit(folder / "in/idle-padded", disguised(disguises.padded, kit_tree("python")["strategy.py"].decode()))
    submit(folder / "in/pupil", TUTORIAL)
    submit(folder / "in/pupil-too", disguised(disguises.renamed, TUTORIAL))
    submit(folder / "in/importer", "from arena.games.bouffon.bots import (\n  greedy as g,\n)\nchoose = g.choose\n")
    submit(folder / "in/crasher", "# from arena.games.bouffon.bots import search\nchoose = lambda view, legal: 1 / 0\n")
    config = league(folder / "in/*", staff=[str(folder / "teacher")], seats=4, games_per_bot=1)
    arena.run(config, folder / "out")
    shutil.rmtree(folder / "in")
    return folder / "out"


@pytest.fixture(scope="module")
def done(results, tmp_path_factory):
    """With an empty cache, so that all that runs comes from the store."""
    before = (results / "results.sqlite").read_bytes()
    done = cli("similar", results, "--format", "json", env={"ARENA_CACHE": str(tmp_path_factory.mktemp("empty"))})
    assert (results / "results.sqlite").read_bytes() == before
    return done


@pytest.fixture(scope="module")
def flags(done):
    return {tuple(row["bots"]): row for row in json.loads(done.stdout)}


def test_it_flags_the_copies_and_nothing_else(flags):
    """Of the others, lou and max play exactly alike, so do dov and eli, and joy and kim use chance in the same way."""
    assert set(flags) == {
        ("ada", "ada-broken"),
        ("ada", "ada-translated"),
        ("fay", "fay-translated"),
        ("idle", "kit:python"),
        ("idle-too", "kit:python"),
        ("idle-padded", "kit:python"),
        ("importer", "builtin:greedy"),
        ("notebook", "teacher"),
        ("pupil", "tutorial"),
        ("pupil-too", "tutorial"),
    }


def test_the_most_alike_come_first_and_each_says_why(flags):
    scores = [max(row["code"] or 0, row["play"] or 0) for row in flags.values()]
    assert scores == sorted(scores, reverse=True)
    translation, copy = flags["fay", "fay-translated"], flags["ada", "ada-broken"]
    assert (translation["code"], translation["play"], translation["why"][:13]) == (None, 1, "Alike in play")
    assert (copy["play"], copy["reference"], copy["why"][:13]) == (None, False, "Alike in code")
    assert {side["file"] for match in copy["matches"] for side in match} == {"strategy.py"}
    assert "imports the built-in" in flags["importer", "builtin:greedy"]["why"]


def test_it_says_whose_play_it_could_not_judge(done):
    for reason, name in [("left out", "ada-broken"), ("crash", "crasher"), ("chance", "joy"), ("plain", "dov")]:
        assert re.search(rf"Not compared in play \(.*{reason}.*\): .*{name}", done.stderr)
    assert "not proof" in done.stderr


def test_the_page_is_private_and_shows_code_as_text(results, done):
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
    assert all((published_folder() / path).exists() for path in included)
