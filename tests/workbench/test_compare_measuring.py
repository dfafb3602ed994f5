"""Test the forms of `arena compare` that measure a gap: by games, by precision, by time, and against a field."""

import json
import re
from functools import partial
from math import log10

import pytest

import arena
from arena.results.ratings.elo import elo_gap, elo_gap_interval, elo_of
from arena.sdk.builtin import choose_at_random
from tests.support import cli, stored_games, write
from tests.workbench.tune.dial import GAME, write_bot


@pytest.fixture
def dial(tmp_path):
    """Return a quick game, in which a bot picks a number and the higher pick wins more often."""
    return str(write(tmp_path / "dial.py", GAME))


def picks(number):
    return lambda view, legal: number


def true_score(lead):
    """Return how often a pick wins at two seats, if it is this much higher than the other."""
    return 1 - (1 - lead / 10) ** 2 / 2


def elo(score):
    return 400 * log10(score / (1 - score))


def width(result):
    return result.interval[1] - result.interval[0]


@pytest.mark.parametrize(
    ("seats", "against", "games"), [(2, None, 102), ([2, 3], None, 105), (2, [picks(1), picks(2)], 104)]
)
def test_a_number_of_games_is_rounded_up_to_whole_rotations_and_passes_a_verdict(dial, seats, against, games):
    result = arena.compare(picks(9), picks(3), games=101, seats=seats, against=against, game=dial, seed=1)
    assert (result.games, result.stopped_by) == (games, "games")
    assert sum(row["games"] for row in result.by_seats) == games


def test_a_fixed_number_of_games_has_a_narrower_interval_than_a_test_that_may_stop(dial):
    compare = partial(arena.compare, picks(5), picks(5), game=dial, seed=1)
    fixed, sequential = compare(games=1000), compare(max_games=1000)
    assert (fixed.games, fixed.score) == (sequential.games, sequential.score)
    assert width(fixed) == pytest.approx(2 * 2.108 * 0.5 / 1000**0.5, rel=0.01)
    assert width(sequential) > 1.4 * width(fixed)


@pytest.mark.parametrize("within", ["3%", "0.03", 0.03, "3 %"])
def test_it_plays_until_the_interval_is_narrow_enough(dial, within):
    result = arena.compare(picks(7), picks(5), within=within, game=dial, seed=1)
    assert (result.stopped_by, result.verdict) == ("within", "better")
    assert 0.059 < width(result) <= 0.06
    assert result.interval[0] < true_score(2) < result.interval[1]
    assert (result.elo, *result.elo_interval) == pytest.approx([*map(elo, (result.score, *result.interval))], abs=0.01)


def test_the_cap_on_games_also_ends_the_search_for_precision(dial):
    result = arena.compare(picks(7), picks(5), within="1%", max_games=50, game=dial)
    assert (result.games, result.stopped_by) == (50, "games")


def test_a_time_limit_cuts_the_same_games_short(dial):
    timed = arena.compare(picks(9), picks(1), duration="0.5s", game=dial, seed=1)
    assert timed.stopped_by == "time"
    counted = arena.compare(picks(9), picks(1), games=timed.games, game=dial, seed=1)
    assert (counted.score, counted.interval) == (timed.score, timed.interval)


def test_an_interrupted_measurement_has_the_interval_that_allows_for_looking(dial):
    def stop(progress):
        if progress.done > 300:
            raise KeyboardInterrupt

    compare = partial(arena.compare, picks(5), picks(5), game=dial, seed=1)
    with pytest.raises(arena.ComparisonInterrupted) as interrupt:
        compare(games=1000, progress=stop)
    so_far = interrupt.value.so_far
    assert (so_far.stopped_by, so_far.interval) == ("interrupt", compare(max_games=so_far.games).interval)


def test_against_a_field_the_score_holds_half_the_lead_and_the_elo_all_of_it(dial):
    result = arena.compare(picks(7), picks(5), against=[picks(5), picks(3)], games=8000, game=dial, seed=1)
    new, old = (true_score(2) + true_score(4)) / 2, (true_score(0) + true_score(2)) / 2
    assert result.interval[0] < 0.5 + (new - old) / 2 < result.interval[1] < result.interval[0] + 0.025
    assert result.elo_interval[0] < elo(new) - elo(old) < result.elo_interval[1] < result.elo_interval[0] + 45
    scores = [row[key] for row in result.by_opponent for key in ("new_score", "old_score")]
    assert scores == pytest.approx([*map(true_score, (2, 0, 4, 2))], abs=0.03)
    assert [row["games"] for row in result.by_opponent] == [4000, 4000]


def test_a_score_of_one_has_no_finite_elo(dial):
    result = arena.compare(picks(10), picks(0), games=20, game=dial)
    assert (result.score, result.elo, result.elo_interval[1]) == (1, None, None)
    assert result.elo_interval[0] > 0
    assert (elo_of(0), elo_gap(1, 1), elo_gap_interval(0.99, 0.02, 0.99, 0.02)) == (None, None, (None, None))


@pytest.mark.parametrize(("lead", "excludes_zero"), [(0.0501, True), (0.0499, False)])
def test_the_elo_against_a_field_excludes_zero_exactly_when_the_lead_does(lead, excludes_zero):
    low, _ = elo_gap_interval(0.85 + lead, 0.03, 0.85, 0.04)
    assert (low > 0) == excludes_zero


def test_games_that_repeat_are_counted_once(dial):
    assert arena.compare(picks(7), picks(5), games=40, game=dial).distinct_games == 2  # The rolls are not events.
    assert arena.compare(choose_at_random, choose_at_random, games=4).distinct_games == 4


@pytest.fixture
def programs(tmp_path, dial):
    """Return the command's arguments for four programs, which are named after their picks."""
    for pick in (7, 5, 4, 2):
        write_bot(tmp_path / f"pick{pick}", f"pick={pick}")

    def compare(*arguments, status=0):
        return cli("compare", *arguments, "--game", dial, "--seed", 1, cwd=tmp_path, status=status)

    return compare


def test_one_command_says_how_much_better_and_against_whom(programs):
    output = programs("pick7", "pick5", "--against", "pick4", "pick2", "--games", 800).stdout
    assert "pick7 is better than pick5 against these opponents" in output
    assert re.search(r"Elo +\+\d+\.\d \(95% interval \+\d+\.\d to \+\d+\.\d\)", output)
    assert re.findall(r"(?m)^(pick\d) +\d\d\.\d% +\d\d\.\d% ", output) == ["pick4", "pick2"]
    assert "--within" not in output


@pytest.mark.parametrize(
    "arguments",
    [
        "pick7 pick5 --against pick4 --against pick2",
        "pick7 pick5 --against=pick4 pick2",
        "--against pick4 --against pick2 pick7 pick5",
    ],
)
def test_opponents_may_be_listed_in_several_ways(programs, arguments):
    result = json.loads(programs(*arguments.split(), "--games", 8, "--format", "json").stdout)
    assert [result["new"], result["old"], *(row["opponent"] for row in result["by_opponent"])] == [
        "pick7",
        "pick5",
        "pick4",
        "pick2",
    ]


def test_a_list_of_opponents_before_the_two_versions_is_not_guessed_at(programs):
    assert "Put it after the others" in programs("--against", "pick4", "pick2", "pick7", "pick5", status=2).stderr


def test_after_a_verdict_it_says_how_to_learn_the_size_and_that_command_goes_on(programs, tmp_path):
    first = programs("pick7", "pick5", "--out", "out").stdout
    games_for_verdict = stored_games(tmp_path / "out")
    advice = re.search(r"same command with (--within) (\S+%)", first).groups()
    measured = json.loads(programs("pick7", "pick5", "--out", "out", *advice, "--format", "json").stdout)
    assert measured["interval"][1] - measured["interval"][0] <= 0.04
    assert measured["games"] == stored_games(tmp_path / "out") > games_for_verdict


@pytest.mark.slow
def test_a_field_resumes_to_the_same_result_and_another_field_is_refused(programs, tmp_path, dial):
    new, old, *field = (tmp_path / f"pick{pick}" for pick in (7, 5, 4, 2))
    compare = partial(arena.compare, new, old, against=field, seats=[2, 3], games=200, game=dial, seed=1)

    def stop(progress):
        if progress.stage == "playing" and progress.done:
            raise KeyboardInterrupt

    with pytest.raises(arena.ComparisonInterrupted):
        compare(out=tmp_path / "out", workers=1, progress=stop)
    whole = compare(workers=3)
    assert compare(out=tmp_path / "out") == whole
    assert compare(out=tmp_path / "out", against=field[::-1]).score == whole.score
    assert len(arena.load(tmp_path / "out").standings()) == 4
    for other_field in (field[:1], None):
        with pytest.raises(arena.InputError, match=r"(?s)other opponents.*pick4, pick2.*--fresh"):
            compare(out=tmp_path / "out", against=other_field)

    # More games are stored than are now asked for. Their number may have depended on their score.
    fewer = compare(out=tmp_path / "out", games=100)
    assert (fewer.games, fewer.score) == (200, whole.score)
    assert width(fewer) > width(whole)


def test_the_old_version_may_be_in_the_field_and_an_opponents_forfeits_are_shown(programs, tmp_path):
    write_bot(tmp_path / "wrong", "pick=99")
    output = programs("pick7", "pick5", "--against", "pick5", "wrong", "--games", 16).stdout
    assert "faults   pick7 0, pick5 0, wrong 8;" in output
    assert re.search(r"(?m)^pick5-2 ", output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--within 2", "--within is `2`.* 2% or 0.02"),
        ("--within 60%", "below 50%"),
        ("--within 0.001%", "millions of games"),
        ("--margin 0", "--margin is `0`"),
        ("--games 0", "from 1 to 5,000,000"),
        ("--games 10 --within 2%", "either --games or --within"),
        ("--games 10 --max-games 20", "Leave out --max-games"),
        ("--for 10", "--for is `10`.* unit"),
        ("--against pick4 --max-games 3", "at least 4 games"),
    ],
)
def test_the_error_for_a_wrong_goal_says_how_to_fix_it(programs, arguments, message):
    assert re.search(message, programs("pick7", "pick5", *arguments.split(), status=2).stderr)
