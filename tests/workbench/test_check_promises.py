"""Test that `arena check` warns about a bot that breaks its promise of `reusable` or `parallel`."""

import re

import pytest

import arena
from tests.support import SHORT_RULES, cli, write_league
from tests.support.probe_bot import REUSABLE, write_probe

LEAGUE = {"bots": ["builtin:random"], "rules": SHORT_RULES, "seats": [2, 4]}
PARALLEL = {"parallel": 8}
CHOOSES_BY_SEED = 'reply(seed % len(message["legal"]))'
CHOOSES_BY_GAME_COUNT = 'reply(games % len(message["legal"]))'
CRASHES_AT_SECOND_TABLE_SIZE = (
    'size = size or len(message["view"]["order"]); assert size == len(message["view"]["order"]); reply()'
)
CHOOSES_BY_LATEST_SEED = 'reply([*seeds.values()][-1] % len(message["legal"]))'


@pytest.mark.parametrize(
    ("promises", "on_turn", "warning"),
    [
        (REUSABLE, CHOOSES_BY_SEED, None),
        (PARALLEL, CHOOSES_BY_SEED, None),
        ({}, CHOOSES_BY_GAME_COUNT, None),
        (REUSABLE, CHOOSES_BY_LATEST_SEED, None),
        (REUSABLE, CHOOSES_BY_GAME_COUNT, "after other games: it chose"),
        (REUSABLE, CRASHES_AT_SECOND_TABLE_SIZE, "after other games: it faulted (crash"),
        (REUSABLE, 'reply(os.urandom(1)[0] % len(message["legal"]))', "even in a new process"),
        (PARALLEL, CHOOSES_BY_GAME_COUNT, "says `reusable`"),
        (PARALLEL, CHOOSES_BY_LATEST_SEED, "says `parallel`"),
        ({"reusable": "yes"}, CHOOSES_BY_SEED, '"reusable" as `yes`, which is ignored'),
        ({"parallel": True}, CHOOSES_BY_SEED, "Write a whole number"),
        ({"parallel": -1}, CHOOSES_BY_SEED, "Write a whole number"),
    ],
)
def test_a_broken_promise_is_a_warning(tmp_path, promises, on_turn, warning):
    result = arena.check_bot(write_probe(tmp_path / "bot.py", promises, on_turn, setup="size = 0"), league=LEAGUE)
    assert result.passed
    assert len(result.warnings) == bool(warning)
    assert all(warning in text for text in result.warnings)


def test_every_bot_is_tested_if_the_league_reuses_all_processes(tmp_path):
    bots = [
        write_probe(tmp_path / "learner.py", {}, CHOOSES_BY_GAME_COUNT),
        write_probe(tmp_path / "steady.py", {}, CHOOSES_BY_SEED),
    ]
    output = cli("check", "--league", write_league(tmp_path / "league.yaml", *bots, reuse=True)).stdout
    assert len(re.findall(r"Warning: .*`reuse: true`.* differently", output)) == 1
    assert "2 of 2 bots passed" in output
    assert "Warning:" in cli("check", bots[0], "--league", tmp_path / "league.yaml").stdout


@pytest.mark.real_workers
@pytest.mark.parametrize("name", ["random", "greedy", "heuristic", "search", "expert"])
def test_the_built_ins_keep_their_promises(name):
    assert arena.check_bot(f"builtin:{name}", league=LEAGUE | {"seats": 2}).warnings == []
