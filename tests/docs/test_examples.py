"""Run each example as a user does, but at a small size."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli, needs

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(name, *arguments, status=0):
    done = subprocess.run([sys.executable, EXAMPLES / name, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def test_a_trained_policy_beats_random_and_passes_the_check(tmp_path):
    pytest.importorskip("numba")
    output = run_example("train_policy.py", tmp_path / "learner", "--batches", 60, "--opponent", "builtin:random")
    assert "Against builtin:random: better" in output
    assert {path.name for path in (tmp_path / "learner").iterdir()} == {"main.py", "weights.npz"}
    cli("check", tmp_path / "learner")


def test_training_never_overwrites_a_bot(tmp_path):
    (tmp_path / "main.py").write_text("mine")
    assert "Name a new or empty folder" in run_example("train_policy.py", tmp_path, status=2)
    assert (tmp_path / "main.py").read_text() == "mine"


@needs("cpp")
def test_tuned_weights_beat_the_first_guess_on_fresh_games(tmp_path):
    output = run_example("tune_weights.py", tmp_path / "tuning", "--max-games", 1000, "--seed", 1)
    assert "Against the first guess: better" in output


def test_the_analysis_puts_random_below_the_heuristic_and_reads_stored_results_alike(tmp_path):
    pytest.importorskip("pandas")
    output = run_example("analyse_league.py", tmp_path / "results", "--play", 30)
    by_size = output.split("\n\n")[1]
    shares = {
        bot: (float(two), float(three))
        for bot, two, three in re.findall(r"(\w+) +([\d.]+) +([\d.]+)\n", by_size + "\n")
    }
    for size in 0, 1:
        assert shares["random"][size] < shares["heuristic"][size]
        assert sum(shares[bot][size] for bot in ("random", "greedy", "heuristic")) == pytest.approx(1.5, abs=0.02)
    assert run_example("analyse_league.py", tmp_path / "results") == output
