"""Test that planned tables give every bot equal games, seats and opponents."""

from collections import Counter
from itertools import combinations
from math import comb
from random import Random

import pytest

from arena.common.errors import InputError
from arena.league.schedule.planner import plan_tables


def names(count):
    return [f"bot{number:03}" for number in range(count)]


def games_of(tables):
    return [[table.bots[bot] for bot in lineup] for table in tables for lineup in table.lineups()]


def meetings(tables, bots):
    """Return the number of games that each pair of bots shares."""
    counts = Counter(pair for game in games_of(tables) for pair in combinations(sorted(game), 2))
    return [counts[pair] for pair in combinations(sorted(bots), 2)]


def assert_balanced(tables, bots, seats, at_least):
    """Assert that every bot has every seat equally often, and return the number of games per bot."""
    games = games_of(tables)
    assert all(len(set(game)) == seats for game in games)
    games_in_seat = Counter((bot, seat) for game in games for seat, bot in enumerate(game))
    [times] = {games_in_seat[bot, seat] for bot in bots for seat in range(seats)}
    assert times * seats >= at_least
    assert all(table.games <= 32 for table in tables)
    ids = [game for table in tables for game in range(table.first_game, table.first_game + table.games)]
    assert len(set(ids)) == len(ids)
    return times * seats


@pytest.mark.parametrize("seats", range(2, 9))
@pytest.mark.parametrize("extra", [0, 1, 3, 12])
@pytest.mark.parametrize("games", [1, 7, 200])
def test_every_bot_has_equal_games_and_equal_seats(seats, extra, games):
    bots = names(seats + extra)
    tables = plan_tables(bots, [seats], games)
    games_per_bot = assert_balanced(tables, bots, seats, games)
    assert games_per_bot < 2 * games + seats * seats
    if comb(len(bots) - 1, seats - 1) * seats <= games:
        assert {table.bots for table in tables} == set(combinations(bots, seats))
        assert len(set(meetings(tables, bots))) == 1


@pytest.mark.parametrize(
    ("count", "seats", "games", "steps"),
    [(13, 4, 16, 0), (50, 2, 60, 1), (50, 4, 200, 2), (30, 8, 200, 2), (200, 8, 200, 2)],
)
def test_pairs_meet_nearly_equally_where_the_round_robin_does_not_fit(count, seats, games, steps):
    counts = meetings(plan_tables(names(count), [seats], games), names(count))
    assert max(counts) - min(counts) <= steps * seats


def test_neighbours_vary():
    games = games_of(plan_tables(names(4), [4], 200))
    after_first = Counter(game[(game.index("bot000") + 1) % 4] for game in games)
    assert len(after_first) == 3
    assert min(after_first.values()) > 30


@pytest.mark.parametrize("seed", range(12))
def test_any_change_of_field_or_budget_is_brought_back_to_balance(seed):
    rng = Random(seed)
    seats = rng.randint(2, 6)
    bots = names(seats + rng.randint(1, 10))
    first = plan_tables(bots, [seats], rng.randint(1, 120))
    removed_bot = bots.pop()
    played = [table for table in first if removed_bot not in table.bots and rng.random() < 0.9]
    bots += [f"late{number}" for number in range(rng.randint(0, 2))]
    games, next_game = rng.randint(1, 120), sum(table.games for table in first) + 1
    added = plan_tables(bots, [seats], games, played, next_game)
    assert_balanced(played + added, bots, seats, games)
    assert all(table.first_game >= next_game for table in added)
    assert plan_tables(bots, [seats], games, played + added) == []


def test_a_late_bot_adds_only_its_own_tables_to_a_round_robin():
    played = plan_tables(names(6), [2], 40)
    added = plan_tables([*names(6), "late"], [2], 40, played, 1000)
    assert all("late" in table.bots for table in added)
    assert len(set(meetings(played + added, [*names(6), "late"]))) == 1


@pytest.mark.parametrize(("seats", "staff"), [(2, 1), (2, 3), (4, 3), (4, 5), (5, 12)])
def test_in_a_gauntlet_every_student_has_the_same_opponents(seats, staff):
    staff_bots, students = [f"staff{number}" for number in range(staff)], names(4)
    played = plan_tables(students[:3], [seats], 30, staff=staff_bots)
    added = plan_tables(students, [seats], 30, played[1:], 10_000, staff_bots)
    assert {table.bots for table in added if students[3] not in table.bots} == {played[0].bots}
    opponents = [
        Counter(
            (game.index(student), *sorted(set(game) - {student}))
            for game in games_of(played[1:] + added)
            if student in game
        )
        for student in students
    ]
    assert opponents == [opponents[0]] * 4
    assert opponents[0].total() >= 30
    assert all(set(key[1:]) <= set(staff_bots) for key in opponents[0])


def test_too_many_games_are_refused():
    with pytest.raises(InputError, match=r"50,000,000 games.*games_per_bot"):
        plan_tables(names(100), [2], 1_000_000)
