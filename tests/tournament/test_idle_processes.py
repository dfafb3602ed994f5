"""Test the paused processes that wait between tables. Every loop and allocation in these bots is bounded."""

import os
import signal
import uuid
from dataclasses import replace

import pytest

from arena.common.limits import MB
from arena.common.system import capacity
from arena.league.loader import load_league
from arena.sandbox.output import join_log
from arena.tournament.admission import conditions_for
from arena.tournament.entrants import gather_entrants
from arena.tournament.previous_run import PreviousRun
from arena.tournament.reuse_policy import make_reuse_options
from arena.tournament.workers import idle_processes
from arena.tournament.workers.idle_processes import IDLE_PROCESSES
from arena.tournament.workers.jobs import PlayTable
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from tests.support import (
    HAS_SANDBOX,
    NO_SANDBOX,
    is_stopped,
    league,
    needs_linux,
    needs_sandbox,
    processes_with,
    start_cli,
    stored_games,
    wait_until,
    write,
    write_league,
)
from tests.support.probe_bot import LOG_PROCESS_ID, REUSABLE, write_probe

BUSY_THREAD = """
    def spin():
        for _ in range(10**9):
            pass
    threading.Thread(target=spin, daemon=True).start()
"""


class TableRunner:
    """This helper has one worker and some copies of a test bot, and plays any copy against the random bot."""

    def __init__(self, pool, path, copies=1, **keys):
        self.pool, self.markers = pool, [uuid.uuid4().hex for _ in range(copies)]
        entries = [{"path": str(path), "name": marker, "args": [marker]} for marker in self.markers]
        loaded = load_league(league(*entries, "builtin:random", **keys))
        (*self.bots, self.opponent), _ = PreviousRun(secret=0).match_bots(gather_entrants(loaded).bots)
        self.conditions = conditions_for(
            loaded.setup, 0, loaded.setup.sandbox, make_reuse_options(loaded.setup, ranked=True)
        )

    def play(self, copy=0):
        result = run_one(self.pool, PlayTable([self.bots[copy], self.opponent], 1, [(0, 1)], self.conditions))
        assert (result.games[0].faults, result.voided_faults) == ([], [])
        return join_log(result.games[0].logs[0])

    def waiting(self):
        return [copy for copy, marker in enumerate(self.markers) if processes_with(marker)]


@pytest.mark.real_workers
@needs_linux
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_an_idle_process_is_paused_with_its_threads_and_ends_with_the_pool(tmp_path, sandbox):
    with LocalPool(1) as pool:
        worker = TableRunner(pool, write_probe(tmp_path / "probe.py", REUSABLE, setup=BUSY_THREAD), sandbox=sandbox)
        worker.play()
        [pid] = processes_with(worker.markers[0])
        assert len(os.listdir(f"/proc/{pid}/task")) == 2
        wait_until(lambda: is_stopped(pid))
    wait_until(lambda: not worker.waiting())


@pytest.mark.parametrize("sandbox", [pytest.param("auto", marks=needs_sandbox), "off"])
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_no_idle_process_outlives_an_interrupted_run(tmp_path, sandbox, stop_signal):
    marker, path = uuid.uuid4().hex, write_probe(tmp_path / "probe.py", REUSABLE)
    bots = [{"path": str(path), "name": name, "args": [marker, name]} for name in "abcde"]
    file = write_league(tmp_path / "league.yaml", *bots, games_per_bot=2_000, sandbox=sandbox)
    with start_cli("run", file, "--out", tmp_path / "out", "--workers", 1) as run:
        wait_until(lambda: stored_games(tmp_path / "out"))
        assert len(processes_with(marker)) == 5
        os.killpg(run.pid, stop_signal)
        run.communicate(timeout=60)
    wait_until(lambda: not processes_with(marker))


def test_a_process_that_is_killed_while_idle_is_replaced_without_a_fault(tmp_path):
    with LocalPool(1) as pool:
        worker = TableRunner(pool, write_probe(tmp_path / "probe.py", REUSABLE, on_end=LOG_PROCESS_ID))
        first = worker.play()
        assert worker.play() == first
        os.kill(*processes_with(worker.markers[0]), signal.SIGKILL)
        wait_until(lambda: any(idle.process.channel.transport.exit_status() for idle in IDLE_PROCESSES._waiting))
        assert worker.play() != first


def test_an_idle_process_never_passes_to_another_run(tmp_path):
    with LocalPool(1) as pool:
        worker = TableRunner(pool, write_probe(tmp_path / "probe.py", REUSABLE, on_end=LOG_PROCESS_ID), copies=2)
        first = worker.play(0)
        worker.play(1)
        worker.conditions = replace(worker.conditions, reuse=replace(worker.conditions.reuse, run_id="another"))
        assert worker.play(0) != first
        assert worker.waiting() == [0]


CODE_THAT_HOLDS = {
    "memory": "held = b'x' * (40 << 20)",
    "a child's memory": """
        is_held, holding = os.pipe()
        if os.fork() == 0:
            held = b'x' * (35 << 20)
            os.write(holding, b'.')
            time.sleep(60)
            os._exit(0)
        os.read(is_held, 1)
    """,
    "scratch files": "open(os.environ['TMPDIR'] + '/held', 'wb').write(bytes(40 << 20))",
}


@pytest.mark.parametrize("held", CODE_THAT_HOLDS)
def test_over_the_budget_the_process_that_has_waited_longest_is_killed(tmp_path, monkeypatch, held):
    if held == "scratch files" and not HAS_SANDBOX:
        pytest.skip(NO_SANDBOX)
    monkeypatch.setenv(idle_processes.MEMORY_BUDGET_VARIABLE, "140MB")
    with LocalPool(1) as pool:
        worker = TableRunner(pool, write_probe(tmp_path / "probe.py", REUSABLE, setup=CODE_THAT_HOLDS[held]), copies=3)
        for copy in (0, 1, 0, 2):
            worker.play(copy)
        wait_until(lambda: worker.waiting() == [0, 2])


def test_a_process_larger_than_its_workers_share_of_the_budget_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv(idle_processes.MEMORY_BUDGET_VARIABLE, "140MB")
    with LocalPool(4) as pool:
        worker = TableRunner(pool, write_probe(tmp_path / "probe.py", REUSABLE, setup=CODE_THAT_HOLDS["memory"]))
        worker.play()
        wait_until(lambda: not worker.waiting())


@pytest.mark.slow
def test_a_low_limit_on_open_files_only_means_fewer_idle_processes(tmp_path):
    file = write_league(tmp_path / "league.yaml", *[write_probe(tmp_path / "probe.py", REUSABLE)] * 60)
    prefix = ["sh", "-c", 'ulimit -n 300 && exec "$@"', "sh"]
    with start_cli("run", file, "--out", tmp_path / "out", "--workers", 1, prefix=prefix) as run:
        _, errors = run.communicate(timeout=200)
    assert (run.returncode, stored_games(tmp_path / "out")) == (0, 60), errors


@needs_linux
@pytest.mark.parametrize(
    ("files", "megabytes", "tasks"),
    [
        ({"memory.max": 800 * MB, "memory.current": 100 * MB, "pids.max": 400}, 100, 50),
        ({"memory.max": 800 * MB, "memory.current": 760 * MB, "pids.max": 80}, 10, 10),
        ({"memory.max": 800 * MB, "memory.current": 760 * MB, "memory.stat": f"inactive_file {80 * MB}"}, 30, None),
        ({"memory.limit_in_bytes": 400 * MB, "memory.usage_in_bytes": 0, "pids.max": "max"}, 50, None),
    ],
)
def test_a_container_lowers_the_budget(tmp_path, monkeypatch, files, megabytes, tasks):
    for name, value in files.items():
        write(tmp_path / name, f"{value}\n")
    monkeypatch.setattr(capacity, "_control_groups", lambda: [tmp_path / "own", tmp_path])
    for cached in ("_memory_limits", "max_tasks"):
        monkeypatch.setattr(capacity, cached, getattr(capacity, cached).__wrapped__)
    allowed = idle_processes.idle_budget(workers=2, held_bytes=0)
    assert allowed.memory == megabytes * MB
    if tasks:
        assert allowed.tasks == tasks
    else:
        assert allowed.tasks > 50
