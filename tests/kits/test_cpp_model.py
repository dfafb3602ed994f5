"""Test the C++ kit's forward model and search."""

import json

import arena
from tests.support import cli, needs

pytestmark = needs("cpp")


def test_the_kit_passes_out_of_the_box_and_under_all_rules(tmp_path):
    cli("new", kit := tmp_path / "kit", "--lang", "cpp")
    result = json.loads(cli("check-model", kit, "--format", "json").stdout)
    assert (result["positions"], result["unreached"]) == (2000, [])
    assert not any("Not used" in line for line in result["account"])
    others = arena.check_model(kit, positions=100, all_rules=True)
    assert (others.passed, others.unreached) == (True, [])


def test_one_line_turns_on_a_search_that_beats_greedy(tmp_path):
    cli("new", kit := tmp_path / "kit", "--lang", "cpp")
    strategy = kit / "strategy.cpp"
    strategy.write_text(strategy.read_text().replace("PLAYOUTS = 0", "PLAYOUTS = 500"))
    result = arena.compare(kit, "builtin:greedy", seed=1, workers=1, raw=True)
    assert (result.verdict, result.faults["new"]) == ("better", 0)
