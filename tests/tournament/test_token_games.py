"""Test that a graded gauntlet plays only a token against the staff bots that earn no points."""

from collections import Counter

import pytest

import arena
from arena.league.schedule.planner import plan_tables
from tests.support import TINY_RULES, league, write_bot, write_league

STAFF = ["builtin:random", "builtin:greedy", "builtin:heuristic"]


def games_against(tables, student):
    games = Counter()
    for table in tables:
        if student in table.bots:
            games["".join(sorted(set(table.bots) - {student}))] += table.games
    return games


@pytest.mark.parametrize(
    ("seats", "without_points", "games"),
    [
        (2, "ab", {"a": 4, "b": 4, "c": 88}),
        (2, "a", {"a": 4, "b": 46, "c": 46}),
        (3, "ab", {"ab": 6, "ac": 48, "bc": 48}),
        (3, "a", {"ab": 33, "ac": 33, "bc": 33}),
    ],
)
def test_the_spare_games_go_to_the_staff_that_earn_points(seats, without_points, games):
    tables = plan_tables("XY", [seats], 96, staff="abc", without_points=without_points)
    assert games_against(tables, "X") == games_against(tables, "Y") == games
    assert plan_tables("XY", [seats], 96, tables, 1000, "abc", without_points) == []


def test_a_student_who_finished_an_even_schedule_plays_no_more_when_another_joins():
    even = plan_tables("X", [2], 96, staff="abc")
    added = plan_tables("XY", [2], 96, even, 1000, "abc", without_points="ab")
    assert (games_against(added, "X"), games_against(added, "Y")) == ({}, {"a": 4, "b": 4, "c": 88})


def opponents_in(results):
    return Counter(bot for game in results.games_of("ann") for bot in game["bots"] if bot != "ann")


def keys_for(**grading):
    return {"format": "gauntlet", "staff": STAFF, "games_per_bot": 48, "rules": TINY_RULES, "grading": grading}


def test_a_rank_bonus_makes_every_staff_bot_count(tmp_path):
    keys = keys_for(beat={"greedy": 4}, rank_bonus=[1])
    results = arena.run(league(write_bot(tmp_path / "ann.py"), **keys), tmp_path / "out")
    assert opponents_in(results) == {"random": 16, "greedy": 16, "heuristic": 16}


@pytest.mark.parametrize("addition", [{"beat": {"greedy": 4, "heuristic": 4, "random": 1}}, {"rank_bonus": [1]}])
def test_no_grade_rests_on_a_token_and_the_next_run_plays_what_is_missing(tmp_path, addition):
    bot, file = write_bot(tmp_path / "ann.py"), tmp_path / "league.yaml"
    results = arena.run(write_league(file, bot, **keys_for(beat={"greedy": 4})), tmp_path / "out")
    assert opponents_in(results) == {"random": 4, "greedy": 40, "heuristic": 4}
    write_league(file, bot, **keys_for(**{"beat": {"greedy": 4}} | addition))
    with pytest.raises(arena.InputError, match=r"only a few games against heuristic.*Run the league again"):
        arena.grade(results, league=file)
    assert opponents_in(arena.run(file, results.folder)) == {"random": 16, "greedy": 40, "heuristic": 16}
    assert len(arena.grade(results).rows) == 1
