"""Test that `arena grades` and `arena similar` agree about unchanged kits and about bots that use a built-in."""

import json
import re

import pytest

import arena
from arena.classroom.borrowing import _kit_search, _module_pattern
from arena.submissions.languages.kits import kit_tree
from tests.support import league, made_once, needs, write

BUILTIN_IMPORT = "from arena.games.bouffon.bots import greedy\n"
BOT_CODE = "from arena.sdk import run\nrun(lambda view, legal: legal[0])\n"
USING_BUILTIN = {
    "plain": {"main.py": BUILTIN_IMPORT + BOT_CODE},
    "brackets": {"main.py": "from arena.games.bouffon.bots import (\n    search,\n    greedy,\n)\n" + BOT_CODE},
    "dotted": {"main.py": "import arena.games.bouffon.bots.greedy as mine\n" + BOT_CODE},
    "helper": {"main.py": "import helper\n" + BOT_CODE, "helper.py": BUILTIN_IMPORT},
    "after-a-hash": {"main.py": 'mark = "#"; ' + BUILTIN_IMPORT + BOT_CODE},
    "after-a-text": {"main.py": 'TEXT = """\nhello\n"""\n' + BUILTIN_IMPORT + BOT_CODE + '"""The end."""\n'},
    "notebook": {"main.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": BUILTIN_IMPORT + BOT_CODE}]})},
}
NOT_USING_BUILTIN = {
    "comment": {"main.py": f"# {BUILTIN_IMPORT}{BOT_CODE}"},
    "docstring": {"main.py": f'"""It beats "builtin:greedy", without\n{BUILTIN_IMPORT}"""\n{BOT_CODE}'},
    "sparring": {"main.py": BOT_CODE, "spar.py": BUILTIN_IMPORT},
    "notebook-comment": {
        "main.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": f"# {BUILTIN_IMPORT}{BOT_CODE}"}]})
    },
}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """Return the flags of `arena grades` by bot, and the pairs that `arena similar` finds to have the same code."""

    def make(folder):
        for name, files in (USING_BUILTIN | NOT_USING_BUILTIN | {"kit": kit_tree("python")}).items():
            for path, content in files.items():
                write(folder / "in" / name / path, content)
        arena.run(league(folder / "in/*", seats=4, games_per_bot=1, grading={"base": 1}), folder / "out")
        grade_flags = {row["bot"]: row["flags"] or "" for row in arena.grade(folder / "out").rows}
        similar_pairs = [flag.bots for flag in arena.similar(folder / "out").flags if flag.code == 1]
        write(folder / "answers.json", json.dumps([grade_flags, similar_pairs]))

    return json.loads((made_once(tmp_path_factory, "borrowing", make) / "answers.json").read_text())


@pytest.mark.parametrize("name", USING_BUILTIN | NOT_USING_BUILTIN)
def test_only_code_that_runs_counts_as_using_a_builtin(findings, name):
    grade_flags, similar_pairs = findings
    assert ("built-in" in grade_flags[name]) == (name in USING_BUILTIN)
    assert ([name, "builtin:greedy"] in similar_pairs) == (name in USING_BUILTIN)


def test_both_recognise_the_unchanged_kit(findings):
    grade_flags, similar_pairs = findings
    assert [name for name, flags in grade_flags.items() if "unchanged kit" in flags] == ["kit"]
    assert ["kit", "kit:python"] in similar_pairs


@pytest.mark.parametrize(
    ("code", "should_match"), [("import nim", True), ("from nim import best", True), ("nim = 3", False)]
)
def test_a_module_of_one_word_counts_only_in_an_import(code, should_match):
    assert bool(re.search(_module_pattern("nim"), code.encode())) == should_match


CPP_KIT = {name: data for name, data in kit_tree("cpp").items() if name.endswith("pp")}
CPP_STRATEGY = CPP_KIT["strategy.cpp"].decode()


@pytest.mark.parametrize(
    ("strategy", "is_on"),
    [
        (CPP_STRATEGY, False),
        (CPP_STRATEGY.replace("PLAYOUTS", "TRIES"), False),
        (
            CPP_STRATEGY.replace(
                "    if (PLAYOUTS > 0) return kit::search(view, legal, PLAYOUTS);", "// kit::search(v, l, 9)"
            ),
            False,
        ),
        ("int choose() { kit::imagine(view); return search(view, legal, 3); }", False),
        (CPP_STRATEGY.replace("PLAYOUTS = 0", "PLAYOUTS = 2000"), True),
        ("int choose() { return kit::search(view, legal, 500); }", True),
        ("using namespace kit;\nint choose() { return search(v, actions, budget()); }", True),
    ],
)
def test_the_search_of_the_cpp_kit_counts_only_when_it_is_turned_on(strategy, is_on):
    assert bool(list(_kit_search(CPP_KIT | {"strategy.cpp": strategy.encode()}))) == is_on


@needs("cpp")
def test_the_cpp_kit_with_its_search_turned_on_is_not_called_unchanged(tmp_path):
    for path, data in CPP_KIT.items():
        write(tmp_path / "searcher" / path, data.replace(b"PLAYOUTS = 0", b"PLAYOUTS = 2000"))
    results = arena.run(league(tmp_path / "searcher", "builtin:random", grading={"base": 1}), tmp_path / "out")
    assert [row["flags"] for row in arena.grade(results.folder).rows] == ["built-in"]
