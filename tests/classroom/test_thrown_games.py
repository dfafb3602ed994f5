"""Test that a bot that loses on purpose to one friend holds both grades, where points depend on those games."""

import pytest

import arena
from tests.support import league, write

RACER = """
from arena.sdk import run
def choose(view, legal):
    {first}
    return max(legal, key=lambda action: action.size)
run(choose, reusable=True)
"""
# The friend shows itself by drawing, which no other bot here does. The helper then forfeits the game.
FRIEND = "if legal[-1].type == 'draw': return legal[-1]"
HELPER = "assert not any(event['type'] == 'draw' for event in view.events)"


@pytest.mark.slow
def test_a_pair_waits_only_if_points_depend_on_its_games_and_until_the_kind_is_named(tmp_path):
    for name, first in {"friend": FRIEND, "helper": HELPER, "ann": "1", "ben": "2", "cy": "3"}.items():
        write(tmp_path / f"in/{name}.py", RACER.format(first=first))
    grading = {"base": 10, "rank_bonus": [3, 2, 1]}
    config = league(tmp_path / "in/*", rules={"board": {"star": 8}}, games_per_bot=200, grading=grading)
    folder = arena.run(config, tmp_path / "out").folder
    book = arena.grade(folder, accept=["all"])
    assert [(question["name"], question["kind"]) for question in book.questions] == [
        ("friend", "thrown"),
        ("helper", "thrown"),
    ]
    assert book.questions[0]["evidence"].startswith("friend finished ahead of helper in ")
    assert all(row["grade"] >= 10 for row in arena.grade(folder, accept=["thrown"]).rows)
    assert arena.grade(folder, league=config | {"grading": {"base": 10, "similar": "off"}}).questions == []
