"""Test that a worker leaves a core that other programs crowd, and takes its bots with it."""

import os
import sys
import uuid

import pytest

from arena.tournament.workers.cores import CpuSample, better_cores
from tests.support import (
    children_of,
    env_with_startup_code,
    processes_with,
    start_cli,
    wait_until,
    write,
    write_bot,
    write_league,
)

START = CpuSample(0.0, {0: 0.0, 1: 0.0, 2: 0.0}, 0.0)


@pytest.mark.parametrize(
    ("idle", "own_cpu", "better"),
    [
        ({0: 0.0, 1: 0.95, 2: 0.1}, 0.5, [1]),
        ({0: 0.0, 1: 0.95, 2: 0.95}, 0.95, []),
        ({0: 0.0, 1: 0.1, 2: 0.1}, 0.5, []),
        ({0: 0.9, 1: 1.0, 2: 1.0}, 0.0, []),
    ],
    ids=["shared", "alone", "all busy", "resting"],
)
def test_only_a_shared_core_is_left_and_only_for_an_idle_one(idle, own_cpu, better):
    assert better_cores(0, START, CpuSample(1.0, idle, own_cpu)) == better


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it takes two cores to move")
def test_a_worker_moves_with_every_thread_of_its_bots(tmp_path):
    """The choice of core is faked, because the other core may really be busy."""
    core_file = tmp_path / "move to"
    patch = f"""
from pathlib import Path
from arena.tournament.workers import cores
cores.better_cores = lambda core, *_: list({{*map(int, Path({str(core_file)!r}).read_text().split())}} - {{core}})
"""
    write(core_file, "")
    marker = uuid.uuid4().hex
    two_threads = "import threading; threading.Timer(50, int).start()"
    think = f"os.execv(sys.executable, [sys.executable, '-c', '{two_threads}', '{marker}'])"
    path = write_league(
        tmp_path / "league.yaml", write_bot(tmp_path / "bot.py", think), "builtin:random", limits={"move": "60s"}
    )
    env = os.environ | env_with_startup_code(tmp_path, patch)
    with start_cli("run", path, "--out", tmp_path / "out", "--workers", 1, env=env) as process:
        try:
            [bot], [worker] = wait_until(lambda: processes_with(marker)), children_of(process.pid)
            wait_until(lambda: len(os.listdir(f"/proc/{bot}/task")) == 2)
            tasks = [worker, *map(int, os.listdir(f"/proc/{bot}/task"))]
            other = min(os.sched_getaffinity(0) - os.sched_getaffinity(worker))
            write(core_file, str(other))
            wait_until(lambda: all(os.sched_getaffinity(task) == {other} for task in tasks))
        finally:
            process.kill()
