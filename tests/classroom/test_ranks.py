"""Test the ranks that decide `rank_bonus`."""

import csv

import pytest

from tests.support import cli, run, write_bot


@pytest.mark.parametrize("rank_by", ["score", "trueskill"])
@pytest.mark.parametrize("crashing_names", [["a"], ["z"], ["a", "b"]])
def test_a_bot_that_never_finished_takes_no_place_from_one_that_lost_every_game(tmp_path, rank_by, crashing_names):
    write_bot(tmp_path / "in/loser.py")
    for name in crashing_names:
        write_bot(tmp_path / f"in/{name}.py", "1 / 0")
    keys = {"format": "gauntlet", "staff": ["builtin:heuristic"], "rules": {}, "rank_by": rank_by}
    run(tmp_path, tmp_path / "in/*", grading={"base": 8, "rank_bonus": [2], "beat": {"heuristic": 5}}, **keys)

    output = cli("grades", tmp_path / "out", "--accept", "zero").stdout
    rows = {row["bot"]: row for row in csv.DictReader(output.splitlines())}
    loser = rows["loser"]
    assert (loser["heuristic_ahead"], loser["faults"]) == ("0", "0")
    assert (loser["grade"], loser["rank"], loser["rank_best"], loser["rank_worst"]) == ("10", "1", "1", "1")
    assert "rank" not in loser["within_luck"]
    assert {(rows[name]["grade"], rows[name]["rank"], rows[name]["rank_best"]) for name in crashing_names} == {
        ("0", "2", "2")
    }
