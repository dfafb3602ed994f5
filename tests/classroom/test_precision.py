"""Test partial credit, and that a league plays on until each grade is precise enough."""

import re

import numpy as np
import pytest

import arena
from arena.league.grading import Benchmark
from bench.grades import Student, grade_once
from tests.support import bot_source, cli, league, write, write_league

PARTIAL_CREDIT = {"points": 12, "from": "5%", "to": "65%"}
SENSIBLE_BOT = "from arena.sdk import run\nrun(lambda view, legal: max(legal, key=lambda action: action.size))\n"


def class_league(folder, within=2, **grading):
    grading = {"base": 8, "beat": {"greedy": PARTIAL_CREDIT}, "within": within, **grading}
    keys = {"format": "gauntlet", "staff": ["builtin:greedy"], "games_per_bot": 8, "luck": "auto"}
    return league(folder / "in/*", grading=grading, **keys)


def grade_rows_by_bot(results):
    return {row["bot"]: row for row in arena.grade(results.folder).rows}


@pytest.mark.parametrize("share", [0.34, 0.61, 0.65])
def test_intervals_hold_although_the_games_stop_when_they_are_narrow(share):
    rng = np.random.default_rng(1)
    covers_true_grade, half_widths, _ = zip(
        *(grade_once(Student((share,), within=1), rng) for _ in range(100)), strict=True
    )
    assert np.mean(covers_true_grade) >= 0.95
    assert max(half_widths) <= 1


def test_games_go_to_the_staff_bot_that_leaves_the_grade_unsure():
    benchmarks = (Benchmark(6, 0.6, 0.4), Benchmark(6, 0.6, 0.4))
    rng = np.random.default_rng(2)
    settled, half, unsure = (
        grade_once(Student(shares, benchmarks), rng)[2] for shares in [(0.9, 0.1), (0.9, 0.5), (0.5, 0.5)]
    )
    assert settled == 2 * 8 * 32 < half < unsure / 2


@pytest.mark.slow
def test_identical_submissions_get_the_same_points_and_a_comment_changes_little(tmp_path):
    for name in ("ann", "ben"):
        write(tmp_path / f"in/{name}.py", SENSIBLE_BOT)
    write(tmp_path / "in/cy/main.py", SENSIBLE_BOT)
    write(tmp_path / "in/cy/report.pdf", "%PDF")
    write(tmp_path / "in/dee.py", bot_source())
    config = class_league(tmp_path)
    rows = grade_rows_by_bot(arena.run(config, tmp_path / "out"))
    evidence = {
        name: (row["grade"], row["grade_low"], row["grade_high"], row["greedy_games"]) for name, row in rows.items()
    }
    assert evidence["ann"] == evidence["ben"] == evidence["cy"] != evidence["dee"]
    assert [row["flags"] for row in rows.values()] == ["identical"] * 3 + [None]
    assert 8 < rows["ann"]["grade"] < 20
    assert rows["ann"]["grade"] == pytest.approx(8 + 12 * (rows["ann"]["greedy_share"] - 0.05) / 0.6, abs=0.01)

    write(tmp_path / "in/ben.py", SENSIBLE_BOT + "# Better now.\n")
    after = grade_rows_by_bot(arena.run(config, tmp_path / "out", update=True))
    assert after["dee"] == rows["dee"] | {"rank": after["dee"]["rank"], "rank_best": after["dee"]["rank_best"]}
    assert after["ann"]["grade"] == after["cy"]["grade"] == pytest.approx(after["ben"]["grade"], abs=2)
    assert all(row["grade"] - 2 <= row["grade_low"] <= row["grade_high"] <= row["grade"] + 2 for row in after.values())


@pytest.mark.slow
def test_workers_and_interruptions_change_no_game(tmp_path):
    write(tmp_path / "in/ann.py", SENSIBLE_BOT)
    config = class_league(tmp_path, within=1)
    uninterrupted = list(arena.run(config, tmp_path / "whole", workers=2).games())

    def interrupt(progress):
        if progress.stage == "playing" and progress.done > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.run(config, tmp_path / "out", workers=1, progress=interrupt)
    assert grade_rows_by_bot(arena.load(tmp_path / "out"))["ann"]["flags"] == "imprecise"
    assert list(arena.run(config, tmp_path / "out", workers=1).games()) == uninterrupted
    assert list(arena.run(config, tmp_path / "out").games()) == uninterrupted


def test_grades_that_stay_imprecise_because_of_a_game_or_time_limit_wait(tmp_path):
    write(tmp_path / "in/ann.py", SENSIBLE_BOT)
    for grading, flags in [({"max_games": 50}, []), ({}, ["--for", "1ms"])]:
        config = class_league(tmp_path, within=0.02, **grading)
        path = write_league(tmp_path / "league.yaml", *config.pop("bots"), **config)
        assert re.search(r"`within`.*: 1 grade", cli("run", path, "--out", tmp_path / "out", *flags).stderr)
        book = arena.grade(tmp_path / "out")
        [row] = book.rows
        assert (row["status"], row["grade"], row["within_luck"]) == ("unclear", None, "imprecise")
        assert [(question["name"], question["kind"]) for question in book.questions] == [("ann", "imprecise")]
        assert arena.grade(tmp_path / "out", accept=["all"]).rows[0]["grade"] == row["computed"]
        assert flags or row["greedy_games"] == 50


@pytest.mark.parametrize(
    ("keys", "grading", "message"),
    [
        ({}, {"beat": {"greedy": 4}}, "needs `from` and `to`"),
        ({}, {"beat": {}}, "needs `from` and `to`"),
        ({}, {"rank_bonus": [1]}, "cannot be used with `rank_bonus`"),
        ({"seats": [2, 3]}, {}, "needs two seats"),
        ({"seats": None, "staff": ["builtin:greedy", "builtin:random"]}, {}, "needs two seats"),
        ({}, {"within": 0}, "such as 0.5"),
        ({}, {"beat": {"greedy": PARTIAL_CREDIT | {"to": "5%"}}}, "must be above `from`"),
        ({}, {"beat": {"greedy": {"points": 1, "to": "20%"}}}, "Give both `from` and `to`"),
        ({}, {"late": {"once": 1}}, "needs a deadline"),
        ({}, {"deadline": "2026-11-03 23:59"}, "and the zone"),
        ({}, {"deadline": "2026-11-03 23:59 CET"}, "and the zone"),
        ({}, {"deadline": "03/11/2026 23:59 UTC"}, "Write the date"),
        ({}, {"overrides": {"ann": 15}}, "Give the reason too"),
        ({}, {"overrides": {"ann": {"grade": 15}}}, "needs its `reason`"),
    ],
)
def test_a_grading_that_cannot_work_is_refused_before_play(tmp_path, keys, grading, message):
    write(tmp_path / "in/ann.py", SENSIBLE_BOT)
    with pytest.raises(arena.InputError, match=message):
        arena.run(class_league(tmp_path, **grading) | keys, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_identical_bots_also_get_the_same_grade_with_thresholds_and_a_rank_bonus(tmp_path):
    for name in "abcde":
        write(tmp_path / f"in/{name}.py", SENSIBLE_BOT)
    grading = {"base": 8, "similar": "off", "beat": {"greedy": 4}, "rank_bonus": {"1": 2, "2-3": 1}}
    rows = grade_rows_by_bot(arena.run(class_league(tmp_path) | {"grading": grading}, tmp_path / "out"))
    assert len({(row["grade"], row["rank"], row["greedy_games"]) for row in rows.values()}) == 1
    assert (rows["a"]["rank"], rows["a"]["greedy_games"]) == (1, 40)


def test_bots_that_differ_in_file_name_data_or_arguments_are_not_identical(tmp_path):
    for name in ("ann", "ben"):
        write(tmp_path / f"in/{name}.py", SENSIBLE_BOT + "print(__file__)")
        write(tmp_path / f"in/{name}-data/main.py", "open('weights.md')\n" + SENSIBLE_BOT)
        write(tmp_path / f"in/{name}-data/weights.md", name)
    variants = [{"path": str(write(tmp_path / "v.py", SENSIBLE_BOT)), "name": name, "args": name} for name in "xy"]
    config = class_league(tmp_path) | {"grading": {"base": 1, "similar": "off"}, "games_per_bot": 2}
    rows = grade_rows_by_bot(arena.run(config | {"bots": [*config["bots"], *variants]}, tmp_path / "out"))
    assert [row["flags"] for row in rows.values()] == [None] * 6
