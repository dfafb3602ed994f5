"""The pool, and runs that stop on time."""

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
from arena.league.units import seconds_in
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from tests.support import ROOT, cli, league, write, write_bot, write_league
from tests.tournament.jobs import Waiting


@pytest.mark.real_workers
def test_callers_share_a_pool_and_cancel_only_their_own_jobs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with LocalPool(3) as pool:
        kept, dropped = (pool.submit(Waiting(tmp_path / name)) for name in ("kept", "dropped"))
        assert run_one(pool, Waiting(write(tmp_path / "ready", "first"))) == "first"
        assert pool.wait([kept, dropped], time.monotonic() + 0.05) is None
        pool.cancel([dropped])
        write(tmp_path / "draft", "second").rename(tmp_path / "kept")
        assert pool.wait([kept]).result() == "second"
        assert not dropped.done


def test_a_worker_that_is_told_to_stop_while_it_leaves_prints_nothing():
    for _ in range(10):
        ours, theirs = Pipe()
        with theirs:
            command = helper_command("arena.tournament.workers.worker:serve", theirs.fileno(), 1)
            worker = subprocess.Popen(command, pass_fds=[theirs.fileno()], stderr=subprocess.PIPE)
        with ours:
            ours.send_bytes(b"not a job")
            ours.recv_bytes()
        for _ in range(2000):
            os.kill(worker.pid, signal.SIGTERM)
        assert worker.communicate(timeout=30) == (None, b"")


def test_a_run_for_a_while_stops_cleanly_and_ends_as_an_unbroken_one(tmp_path):
    bot = write_bot(tmp_path / "slow.py", "time.sleep(0.4 if turn == 1 else 0); reply()")
    path = write_league(tmp_path / "league.yaml", bot, *["builtin:random"] * 6, games_per_bot=12, grading={"base": 1})
    stopped = cli("run", path, "--out", tmp_path / "out", "--for", "100ms", "--workers", 1)
    assert "The time is up, with" in stopped.stderr or "The time was up before" in stopped.stderr
    assert "Finish it" in cli("grades", tmp_path / "out", status=2).stderr
    assert "time is up" not in cli("run", path, "--out", tmp_path / "out", "--for", "1h").stderr
    whole = arena.run(path, tmp_path / "whole")
    assert list(arena.load(tmp_path / "out").games()) == list(whole.games())
    assert arena.load(tmp_path / "out").standings() == whole.standings()


@pytest.mark.real_workers
@pytest.mark.parametrize(
    ("entry", "message"),
    [({"env": {"NAP": 100}}, "No table was finished"), ({"build": "sleep 100"}, "before the bots were all built")],
)
def test_neither_a_long_move_nor_a_long_build_holds_it_up(tmp_path, monkeypatch, entry, message):
    monkeypatch.setattr("arena.tournament.deadline.GRACE_SECONDS", 6 if "env" in entry else 1)
    bot = write_bot(tmp_path / "slow.py", "time.sleep(int(os.environ['NAP'])); reply()")
    config = league({"path": str(bot), **entry}, "builtin:random", limits={"move": "200s"}, grading={"base": 1})
    heard = []
    results = arena.run(config, tmp_path / "out", duration=0.1, progress=heard.append)
    assert message in heard[-1].message
    assert list(results.games()) == []
    assert not any(row["faults"] for row in json.loads(cli("standings", results.folder, "--format", "json").stdout))
    assert "Finish it" in cli("grades", results.folder, status=2).stderr
    assert arena.write_report(results.folder).index.is_file()


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("10m", 600), ("1,5 H", 5400), ("1h 30min", 5400), ("2 days", 172800), (1.5, 1.5), (timedelta(hours=1), 3600)],
)
def test_a_duration_is_read_as_people_write_it(written, seconds):
    assert seconds_in(written) == seconds


@pytest.mark.parametrize("written", ["600", "1h30", "0s", "-5m", "soon", "", "1:30", float("nan"), float("inf"), [1]])
def test_a_duration_that_is_unclear_gets_the_fix(written):
    with pytest.raises(arena.InputError, match=r"--for is .* such as 90s"):
        seconds_in(written)
