"""`arena check` tests what a bot promises."""

import pytest

import arena
from tests.support import SHORT, cli, write_league
from tests.support.probe_bot import REUSABLE, write_probe

LEAGUE = {"bots": ["builtin:random"], "rules": SHORT, "seats": [2, 4]}
PARALLEL = {"parallel": 8}
BY_SEED = 'reply(seed % len(message["legal"]))'
LEARNS = 'reply(games % len(message["legal"]))'
ONE_TABLE_SIZE = 'size = size or len(message["view"]["order"]); assert size == len(message["view"]["order"]); reply()'
ONE_GAME = 'reply([*seeds.values()][-1] % len(message["legal"]))'


@pytest.mark.parametrize(
    ("promises", "on_turn", "warning"),
    [
        (REUSABLE, BY_SEED, None),
        (PARALLEL, BY_SEED, None),
        ({}, LEARNS, None),
        (REUSABLE, ONE_GAME, None),
        (REUSABLE, LEARNS, "differently the second time, after other games: it chose otherwise"),
        (REUSABLE, ONE_TABLE_SIZE, "after other games: it faulted (crash"),
        (REUSABLE, 'reply(os.urandom(1)[0] % len(message["legal"]))', "even in a new process"),
        (PARALLEL, LEARNS, "It says `reusable`, but"),
        (PARALLEL, ONE_GAME, "It says `parallel`, but"),
        ({"reusable": "yes"}, BY_SEED, '"reusable" as `yes`, which is ignored'),
        ({"parallel": True}, BY_SEED, "Write a whole number"),
        ({"parallel": -1}, BY_SEED, "Write a whole number"),
    ],
)
def test_a_broken_promise_is_a_warning(tmp_path, promises, on_turn, warning):
    result = arena.check_bot(write_probe(tmp_path / "bot.py", promises, on_turn, setup="size = 0"), league=LEAGUE)
    assert result.passed
    assert len(result.warnings) == bool(warning)
    assert all(warning in text for text in result.warnings)


def test_a_league_that_reuses_everyone_has_everyone_tested(tmp_path):
    bots = [write_probe(tmp_path / "learner.py", {}, LEARNS), write_probe(tmp_path / "steady.py", {}, BY_SEED)]
    shown = cli("check", "--league", write_league(tmp_path / "league.yaml", *bots, reuse=True)).stdout
    assert shown.count("Warning: The league says `reuse: true`, but it plays a game differently") == 1
    assert "2 of 2 bots passed" in shown
    assert "Warning:" in cli("check", bots[0], "--league", tmp_path / "league.yaml").stdout


@pytest.mark.real_workers
@pytest.mark.parametrize("name", ["random", "greedy", "heuristic", "search"])
def test_the_built_ins_keep_their_promises(name):
    assert arena.check_bot(f"builtin:{name}", league=LEAGUE | {"seats": 2}).warnings == []
