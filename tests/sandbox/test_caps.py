"""Test the caps on what a bot uses, and that its processes are paused and killed.

Every loop and allocation in these bots is bounded.
"""

import os
import re
import signal
import sys
import uuid
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import arena
from arena.sandbox.command import Allowance, Command
from arena.sandbox.host import sandbox_support
from arena.sandbox.unix_transport import UnixTransport
from arena.submissions.building.runtime import base_paths
from tests.sandbox.hosts import on_hosts
from tests.support import (
    faults_of,
    is_stopped,
    needs_sandbox,
    processes_with,
    think_for_long,
    wait_until,
    write_bot,
    write_league,
)
from tests.support.probe_bot import REUSABLE, write_probe

CODE_OVER_CAPS = {
    "threads": "for _ in range(400): threading.Thread(target=time.sleep, args=(5,), daemon=True).start()",
    "children": "for _ in range(50): subprocess.Popen(['sleep', '5'])",
    "scratch": "for n in range(10): open(f'{os.environ[\"TMPDIR\"]}/{n}', 'wb').write(bytes(10 << 20))",
    "deleted": "held = [tempfile.TemporaryFile() for _ in range(10)]; [file.write(bytes(10 << 20)) for file in held]",
}
IMPORTS = "import subprocess, tempfile, threading"

# This bot has a busy thread, and a busy child that tries to leave its process group.
SPINNER = """
    import threading
    def spin():
        while time.process_time() < 60:
            time.sleep(0.001)
    has_started, started = os.pipe()
    if os.fork() == 0:
        os.setsid()
        os.write(started, b".")
        spin()
        os._exit(0)
    os.read(has_started, 1)
    threading.Thread(target=spin, daemon=True).start()
"""


def run_gauntlet(host, sandbox, bots, staff="builtin:random"):
    keys = {"format": "gauntlet", "staff": [staff], "sandbox": sandbox, "limits": {"move": "20s"}}
    write_league(host.folder / "league.yaml", *bots, **keys)
    host.cli("run", "league.yaml", "--out", "out")
    return arena.load(host.folder / "out")


def write_bots_over_caps(host):
    for name, code in CODE_OVER_CAPS.items():
        write_bot(host.folder / f"{name}.py", f"if turn == 1:\n    {code}\n    time.sleep(0.05)\nreply()", IMPORTS)
    return [f"{name}.py" for name in CODE_OVER_CAPS]


def test_threads_children_and_scratch_are_capped(host):
    results = run_gauntlet(host, "auto", write_bots_over_caps(host))
    details = {name: faults_of(results, name)[0]["detail"] for name in CODE_OVER_CAPS}
    assert "threads" in details["threads"]
    assert "32 processes" in details["children"]
    assert "Write less" in details["scratch"]
    assert "Write less" in details["deleted"]
    assert list((host.folder / "tmp").iterdir()) == []


@pytest.mark.slow
@on_hosts(("root", "current"), ("ordinary", "current"))
def test_threads_children_and_scratch_are_not_capped_without_the_sandbox(host):
    results = run_gauntlet(host, "off", write_bots_over_caps(host))
    assert [game["faults"] for game in results.games()] == [[]] * 2 * len(CODE_OVER_CAPS)


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_bots_threads_and_children_are_stopped_out_of_turn(host, sandbox):
    spinner, thinking = uuid.uuid4().hex, uuid.uuid4().hex
    write_bot(host.folder / f"{spinner}.py", setup=SPINNER)
    write_bot(host.folder / "thinker.py", think_for_long(thinking))
    write_league(host.folder / "league.yaml", f"{spinner}.py", "thinker.py", sandbox=sandbox, limits={"move": "100s"})
    with host.start_cli("run", "league.yaml", "--workers", 1) as run:
        try:
            wait_until(lambda: processes_with(thinking))
            processes = [*map(psutil.Process, processes_with(spinner))]
            [(bot, child)] = [(parent, child) for parent in processes for child in parent.children()]
            wait_until(lambda: is_stopped(bot.pid))
            if sandbox == "auto":
                wait_until(lambda: is_stopped(child.pid))
            else:
                assert not is_stopped(child.pid)
        finally:
            run.terminate()
            for pid in processes_with(spinner):  # Without the sandbox, children escape.
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def test_a_reused_process_is_held_to_its_caps_at_later_tables_and_leaves_nothing(host):
    marker = uuid.uuid4().hex
    on_turn = f"if games == 3:\n    {CODE_OVER_CAPS['children']}\n    time.sleep(0.05)\nreply()"
    write_probe(host.folder / f"{marker}.py", REUSABLE, on_turn, setup=IMPORTS)
    opponents = ["builtin:random", "builtin:greedy"]
    write_league(host.folder / "league.yaml", f"{marker}.py", *opponents, games_per_bot=4, limits={"move": "20s"})
    stderr = host.cli("run", "league.yaml", "--out", "out", "--workers", 1).stderr
    assert re.search(r"reused process.*\b2 games", stderr)
    assert "32 processes" in stderr
    assert faults_of(arena.load(host.folder / "out"), marker) == [None] * 4
    wait_until(lambda: not processes_with(marker), 10)
    assert list((host.folder / "tmp").iterdir()) == []


def write_lingering_bot(host, marker, on_turn):
    """Write a bot that stays alive after the end of its input, and has a child in a session of its own."""
    setup = f"""
        import atexit, subprocess
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)", "{marker}"], start_new_session=True)
        atexit.register(time.sleep, 100)
    """
    write_bot(host.folder / f"{marker}.py", on_turn, setup)
    return f"{marker}.py"


def test_nothing_outlives_its_table(host):
    marker = uuid.uuid4().hex
    results = run_gauntlet(host, "auto", [write_lingering_bot(host, marker, "reply()")])
    assert faults_of(results, marker) == [None, None]
    wait_until(lambda: not processes_with(marker), 10)


def test_nothing_outlives_arena_and_its_workers_being_killed_at_once(host):
    marker, thinking = uuid.uuid4().hex, uuid.uuid4().hex
    bot = write_lingering_bot(host, marker, think_for_long(thinking))
    write_league(host.folder / "league.yaml", bot, bot, limits={"move": "100s"})
    with host.start_cli("run", "league.yaml") as run:
        try:
            wait_until(lambda: processes_with(thinking))
            assert len(processes_with(marker)) == 4
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    wait_until(lambda: not processes_with(marker) and not processes_with(thinking), 10)


FORKS_UNTIL_REFUSED = """
import os, signal
for count in range(1000):
    try:
        if os.fork() == 0:
            signal.pause()
    except BlockingIOError:
        break
print(count, flush=True)
"""


@needs_sandbox
def test_the_kernel_limits_a_bots_processes_and_the_hosts_own_limit_stays_as_it_was():
    isolation = sandbox_support().isolation
    pid_max = Path("/proc/sys/kernel/pid_max")
    kernel = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if not isolation.namespaces or (os.geteuid() == 0 and kernel < (6, 14)):
        pytest.skip("this limit needs namespaces and, for root, Linux 6.14")
    before = pid_max.read_text()
    argv = (sys.executable, "-S", "-c", FORKS_UNTIL_REFUSED)
    with closing(
        UnixTransport(Command(argv, "/usr/bin", {}, Allowance(256, threads=8), isolation, base_paths()))
    ) as bot:
        assert 8 < int(bot.receive(60)[0]) < 400
    assert pid_max.read_text() == before
