"""A strategy.cpp that is sent without the kit gets the forward model only if it asks for it."""

import pytest

import arena
from arena.submissions.languages.kits import complete_with_kit, default_kits, kit_tree
from tests.support import league, needs, write

KIT = kit_tree("cpp")
OLDER = {
    "strategy.cpp": """#include "model.hpp"
#include "search.hpp"
#include "kit/model.hpp"
int apply(State state) { return state.size + kit::State().size + search; }
std::size_t choose(const View&, const std::vector<Action>& legal) { return apply({0}) % legal.size(); }
""",
    "model.hpp": '#include "game.hpp"\nstruct State { int size; };\nint apply(State state);',
    "search.hpp": "const int search = 1;",
    "kit/model.hpp": "namespace kit { struct State { int size = 0; }; }",
}


@needs("cpp")
def test_an_older_strategy_keeps_its_own_files_and_names(tmp_path):
    for name, text in OLDER.items():
        write(tmp_path / "bot" / name, text)
    result = arena.check_bot(tmp_path / "bot", league=league("builtin:random"))
    assert (result.passed, result.unused) == (True, []), result.detail
    assert arena.check_model(tmp_path / "bot", positions=1).fault == "no_model"  # The kit's is not passed off as its.


@pytest.mark.parametrize(
    ("tree", "gets_it"),
    [
        ({"strategy.cpp": KIT["strategy.cpp"]}, True),
        ({"strategy.cpp": KIT["strategy.cpp"], "kit/model.hpp": b"edited"}, True),
        ({"strategy.cpp": b'#include "game.hpp"\n// kit/search.hpp'}, False),
        ({"strategy.cpp": b'#include "kit/search.hpp"', "include/kit/search.hpp": b""}, False),
    ],
)
def test_the_model_is_added_for_a_strategy_that_includes_it(tree, gets_it):
    whole = complete_with_kit(tree, "strategy.cpp", "cpp", default_kits())
    assert ("kit/simulate.hpp" in whole) == gets_it
    assert whole.items() >= tree.items()
