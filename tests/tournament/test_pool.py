"""Test the pool of workers, and runs that have a time limit."""

import json
import os
import signal
import subprocess
import time
from datetime import timedelta
from multiprocessing import Pipe

import pytest

import arena
from arena.common.installation import helper_command
from arena.league.units import parse_duration
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from tests.support import ROOT, cli, league, write, write_bot, write_league
from tests.tournament.jobs import WaitForFileJob


@pytest.mark.real_workers
def test_callers_share_a_pool_and_cancel_only_their_own_jobs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with LocalPool(3) as pool:
        kept, dropped = (pool.submit(WaitForFileJob(tmp_path / name)) for name in ("kept", "dropped"))
        assert run_one(pool, WaitForFileJob(write(tmp_path / "ready", "first"))) == "first"
        assert pool.wait([kept, dropped], time.monotonic() + 0.05) is None
        pool.cancel([dropped])
        write(tmp_path / "draft", "second").rename(tmp_path / "kept")
        assert pool.wait([kept]).result() == "second"
        assert not dropped.done


@pytest.mark.slow
def test_a_worker_that_is_told_to_stop_while_it_exits_prints_nothing():
    for _ in range(10):
        pool_end, worker_end = Pipe()
        with worker_end:
            command = helper_command("arena.tournament.workers.worker:serve", worker_end.fileno(), 1)
            worker = subprocess.Popen(command, pass_fds=[worker_end.fileno()], stderr=subprocess.PIPE)
        with pool_end:
            pool_end.send_bytes(b"not a job")
            pool_end.recv_bytes()
        for _ in range(2000):
            os.kill(worker.pid, signal.SIGTERM)
        assert worker.communicate(timeout=30) == (None, b"")


@pytest.mark.slow
def test_a_timed_run_stops_cleanly_and_resumes_to_the_same_results(tmp_path):
    bot = write_bot(tmp_path / "slow.py", "time.sleep(0.4 if turn == 1 else 0); reply()")
    path = write_league(tmp_path / "league.yaml", bot, *["builtin:random"] * 6, games_per_bot=12, grading={"base": 1})
    stopped = cli("run", path, "--out", tmp_path / "out", "--for", "100ms", "--workers", 1)
    assert "The time is up, with" in stopped.stderr or "The time was up before" in stopped.stderr
    assert "Finish it" in cli("grades", tmp_path / "out", status=2).stderr
    assert "time is up" not in cli("run", path, "--out", tmp_path / "out", "--for", "1h").stderr
    whole = arena.run(path, tmp_path / "whole")
    assert list(arena.load(tmp_path / "out").games()) == list(whole.games())
    assert arena.load(tmp_path / "out").standings() == whole.standings()


@pytest.mark.slow
@pytest.mark.real_workers
@pytest.mark.parametrize(
    ("entry", "message"),
    [({"env": {"NAP": 100}}, "No table was finished"), ({"build": "sleep 100"}, "before all the bots were ready")],
)
def test_neither_a_long_move_nor_a_long_build_delays_the_deadline(tmp_path, monkeypatch, entry, message):
    monkeypatch.setattr("arena.tournament.deadline.GRACE_SECONDS", 6 if "env" in entry else 1)
    bot = write_bot(tmp_path / "slow.py", "time.sleep(int(os.environ['NAP'])); reply()")
    config = league({"path": str(bot), **entry}, "builtin:random", limits={"move": "200s"}, grading={"base": 1})
    updates = []
    results = arena.run(config, tmp_path / "out", duration=0.1, progress=updates.append)
    assert message in updates[-1].message
    assert list(results.games()) == []
    assert not any(row["faults"] for row in json.loads(cli("standings", results.folder, "--format", "json").stdout))
    assert "Finish it" in cli("grades", results.folder, status=2).stderr
    assert arena.write_report(results.folder).index.is_file()


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("10m", 600), ("1,5 H", 5400), ("1h 30min", 5400), ("2 days", 172800), (1.5, 1.5), (timedelta(hours=1), 3600)],
)
def test_a_duration_is_read_as_people_write_it(written, seconds):
    assert parse_duration(written) == seconds


@pytest.mark.parametrize("written", ["600", "1h30", "0s", "-5m", "soon", "", "1:30", float("nan"), float("inf"), [1]])
def test_an_unclear_duration_is_refused_with_an_example(written):
    with pytest.raises(arena.InputError, match=r"--for .*90s"):
        parse_duration(written)
