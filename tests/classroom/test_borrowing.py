"""`arena grades` and `arena similar` give the same answer on kits and built-ins."""

import json
import re

import pytest

import arena
from arena.classroom.borrowing import _pattern_for
from arena.submissions.languages.kits import kit_tree
from tests.support import league, made_once, write

IMPORT = "from arena.games.bouffon.bots import greedy\n"
PLAYS = "from arena.sdk import run\nrun(lambda view, legal: legal[0])\n"
BORROWERS = {
    "plain": {"main.py": IMPORT + PLAYS},
    "brackets": {"main.py": "from arena.games.bouffon.bots import (\n    search,\n    greedy,\n)\n" + PLAYS},
    "dotted": {"main.py": "import arena.games.bouffon.bots.greedy as mine\n" + PLAYS},
    "helper": {"main.py": "import helper\n" + PLAYS, "helper.py": IMPORT},
    "after-a-hash": {"main.py": 'mark = "#"; ' + IMPORT + PLAYS},
    "after-a-text": {"main.py": 'TEXT = """\nhello\n"""\n' + IMPORT + PLAYS + '"""The end."""\n'},
    "notebook": {"main.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": IMPORT + PLAYS}]})},
}
OTHERS = {
    "comment": {"main.py": f"# {IMPORT}{PLAYS}"},
    "docstring": {"main.py": f'"""It beats "builtin:greedy", without\n{IMPORT}"""\n{PLAYS}'},
    "sparring": {"main.py": PLAYS, "spar.py": IMPORT},
    "notebook-comment": {"main.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": f"# {IMPORT}{PLAYS}"}]})},
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    def make(folder):
        for name, files in (BORROWERS | OTHERS | {"kit": kit_tree("python")}).items():
            for path, content in files.items():
                write(folder / "in" / name / path, content)
        arena.run(league(folder / "in/*", seats=4, games_per_bot=1, grading={"base": 1}), folder / "out")
        in_grades = {row["bot"]: row["flags"] or "" for row in arena.grade(folder / "out").rows}
        in_similar = [flag.bots for flag in arena.similar(folder / "out").flags if flag.code == 1]
        write(folder / "answers.json", json.dumps([in_grades, in_similar]))

    return json.loads((made_once(tmp_path_factory, "borrowing", make) / "answers.json").read_text())


@pytest.mark.parametrize("name", BORROWERS | OTHERS)
def test_only_code_that_runs_counts_as_using_a_builtin(answers, name):
    in_grades, in_similar = answers
    assert ("built-in" in in_grades[name]) == (name in BORROWERS)
    assert ([name, "builtin:greedy"] in in_similar) == (name in BORROWERS)


def test_both_recognise_the_unchanged_kit(answers):
    in_grades, in_similar = answers
    assert [name for name, flags in in_grades.items() if "unchanged kit" in flags] == ["kit"]
    assert ["kit", "kit:python"] in in_similar


@pytest.mark.parametrize(("code", "found"), [("import nim", True), ("from nim import best", True), ("nim = 3", False)])
def test_a_module_of_one_word_counts_only_in_an_import(code, found):
    assert bool(re.search(_pattern_for("nim"), code.encode())) == found
