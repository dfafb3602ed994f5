"""Test whole tunings with real processes."""

import json
import re
from contextlib import ExitStack
from dataclasses import replace

import pytest

import arena
from arena.league.loader import load_setup
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.workers import idle_processes, jobs
from arena.workbench.tune.cautions import describe_one_sided_opponents
from arena.workbench.tune.journal import Journal, Trial
from arena.workbench.tune.spec import TuningSpec
from tests.support import ROOT, SHORT_RULES, cli, league, needs_sandbox
from tests.tournament.clusters import Cluster
from tests.workbench.tune.dial import BEST_AT_7, write_bot


def read_trials(folder):
    journal = Journal(folder)
    journal.read(print)
    return journal.trials


def note_messages(updates):
    return [progress.message for progress in updates if progress.stage == "note"]


def test_it_proves_a_gain_and_says_how_to_use_it(dial):
    completed = cli(*dial.command("--max-games", 300, "--seed", 1))
    assert "verdict  better" in completed.stdout
    assert re.search(r"not test.* steady", completed.stdout)
    assert re.search(r"Whole numbers: X\..* X=1\.0:0:10", completed.stderr)
    result = json.loads(cli(*dial.command("--max-games", 300, "--seed", 1, "--format", "json")).stdout)
    best = result["best"]["X"]
    assert best in (6, 7, 8)
    assert (result["env"], result["verdict"], result["cautions"]) == ({"X": str(best)}, "better", [])
    assert f"--to DIR --env X={best}\n" in completed.stdout
    assert result["search_games"] + result["test"]["games"] == result["games"] <= 300
    assert result["test"]["seed"] != result["seed"]
    assert len(list((dial.folder / "results/tuning").iterdir())) == 1
    stored = arena.load(result["test_folder"])
    assert len(list(stored.games())) == result["test"]["games"]
    assert {row["bot"]: row["env"] for row in stored.versions()} == {"tuned": result["env"], "start": {"X": "1"}}


@pytest.mark.slow
@needs_sandbox
def test_workers_and_a_cluster_change_nothing(dial):
    options = {"against": [dial.opponent, {"path": dial.bot, "env": {"X": 4}}], "seats": [2, 3]}
    one_worker = dial.tune(workers=1, **options)
    three_workers = dial.tune(workers=3, out=dial.folder / "many", **options)
    with ExitStack() as processes:
        cluster = Cluster(dial.folder, processes, {})
        cluster.add_worker("far")
        remote = dial.tune(cluster=cluster.address, out=dial.folder / "remote", **options)
    assert one_worker.verdict == "better"
    for other in three_workers, remote:
        assert replace(other, folder=one_worker.folder, test_folder=one_worker.test_folder) == one_worker
        assert read_trials(other.folder) == read_trials(one_worker.folder)


def test_a_bot_that_ignores_its_variables_has_no_gain(dial):
    completed = cli(*dial.command("--max-games", 60, "--seed", 1, param="TYPO=0.5:-1:1"))
    assert re.search(r"no gain.* starting values", completed.stdout)
    assert "arena submit" not in completed.stdout
    for caution in "never mention TYPO", "ignore its parameters":
        assert caution in completed.stdout
        assert caution in completed.stderr


def test_starting_at_the_best_value_gives_no_gain(dial):
    result = dial.tune({"X": (7, 6, 7)}, max_games=100)
    assert (result.best, result.verdict, result.test) == ({"X": 7}, "equal", None)


def test_a_gain_against_the_opponent_can_lose_head_to_head(dial):
    # A pick of 0 beats a pick of 10, and nothing else.
    totals = "totals = [pick / 10 + roll"
    dial.game.write_text(dial.game.read_text().replace(totals, f"{totals} + 9 * (pick == 0 and 10 in self.picks)"))
    write_bot(dial.bot, "pick=$((X * 5))")
    write_bot(dial.opponent, "pick=10")
    result = dial.tune({"X": (1, 0, 1)})
    assert (result.best, result.verdict) == ({"X": 0}, "worse")


@pytest.mark.parametrize(("failure", "kind"), [("echo too far >&2; exit 3", "crash"), ("pick=99", "illegal_action")])
def test_values_that_fault_lose_and_are_reported_once(dial, failure, kind):
    write_bot(dial.bot, f"{BEST_AT_7}; if [ $X -gt 8 ]; then {failure}; fi")
    updates = []
    result = dial.tune(progress=updates.append)
    [forfeit_note] = [message for message in note_messages(updates) if "forfeited" in message]
    assert f"({kind}) with X=10." in forfeit_note
    faulty = [trial for trial in read_trials(dial.out) if trial.values["X"] > 8]
    assert {trial.score for trial in faulty} == {0}
    assert result.forfeits == sum(trial.games for trial in faulty)
    assert (result.verdict, result.best["X"] <= 8) == ("better", True)


def test_a_tuning_with_a_time_limit_ends_with_a_test(dial):
    updates = []
    result = dial.tune(max_games=None, duration="2s", progress=updates.append)
    searching = [progress for progress in updates if progress.stage == "tuning"]
    if result.search_games:  # A busy machine may not get as far as the search.
        assert (searching[-1].done, searching[-1].total) == (result.search_games, 0)
        assert "left, latest score" in searching[-1].message
    assert (result.test is None) == (result.best == result.start)


def test_candidates_do_not_pile_up_in_a_worker(dial):
    cache_sizes = []

    def record_cache_sizes(_):
        cache_sizes.append((len(jobs._builds), len(idle_processes.IDLE_PROCESSES._waiting)))

    dial.tune({"X": (1, 0, 10), "Y": (0.5, 0, 1)}, workers=1, progress=record_cache_sizes)
    assert len({trial.values["Y"] for trial in read_trials(dial.out)}) > 10
    # The four idle processes are the last candidate, the opponent, and both sides of the test.
    assert max(cache_sizes) == (2, 4)


def test_luck_is_taken_out_unless_the_league_says_not_to(tmp_path):
    def scores(folder, **keys):
        rules = league("builtin:random", rules={}, **keys)
        options = {"max_games": 24, "seed": 1, "league": rules, "out": tmp_path / folder}
        arena.tune("builtin:greedy", {"X": (0.5, 0, 1)}, "builtin:greedy", **options)
        return [trial.score * trial.games for trial in read_trials(tmp_path / folder)]

    assert [score.is_integer() for score in scores("raw", luck="off")] == [True, True]
    # How much luck to subtract is learnt from earlier trials, and the first has none.
    assert [score.is_integer() for score in scores("measured", luck="auto")] == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_games": 5}, "from 16 up"),
        ({"max_games": 1e3}, "whole number"),
        ({"duration": "soon"}, "time with its unit"),
        ({"against": [max]}, "cannot take a builtin_function"),
        ({"out": "bot"}, "the folder of bot itself"),
        ({"against": "nowhere"}, "no bot at 'nowhere'"),
        ({"workers": 2, "cluster": "tcp://127.0.0.1:1"}, "Leave out --workers"),
        ({"league": league("builtin:random", rules=SHORT_RULES)}, "either the league or the game"),
    ],
)
def test_the_error_for_a_wrong_argument_says_how_to_fix_it(dial, options, message):
    with pytest.raises(arena.InputError, match=message):
        dial.tune(**options)
    assert not dial.out.exists()


@pytest.mark.parametrize(("pick", "opponents_pick", "score"), [(10, 0, "100%"), (0, 10, "0%")])
def test_a_one_sided_opponent_gets_a_caution_during_the_search_and_after_it(dial, pick, opponents_pick, score):
    write_bot(dial.bot, f"pick=$(({pick} + 0 * X))")
    write_bot(dial.opponent, f"pick={opponents_pick}")
    completed = cli(*dial.command("--max-games", 400, "--seed", 1))
    for output in (completed.stdout, completed.stderr):
        assert re.search(rf"scores {score} against steady.*`--against \S*bot`", output)


def test_the_caution_names_stronger_built_in_bots_than_one_that_always_loses():
    setup, _ = load_setup(None, None)
    bot, opponent = find_bots_at_paths([ROOT / "bots/planner.py", "builtin:greedy"], setup)
    wins = [Trial({}, games=32, score=0.99, on_luck=[], forfeits=0, play=0)] * 4
    caution = describe_one_sided_opponents(TuningSpec(bot, [], [opponent], (2,), setup), {opponent.version: wins})
    assert re.search(r"planner scores 99% against greedy.* builtin:heuristic, builtin:search, builtin:expert", caution)
