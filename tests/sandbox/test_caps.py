"""Caps on what a bot uses, and what happens to its processes. Every probe's loop and allocation is bounded."""

import os
import signal
import uuid

import pytest

import arena
from tests.support import faults_of, processes_with, start_cli, wait_until, write_bot, write_league
from tests.support.probe_bot import REUSABLE, write_probe

GREEDY = {
    "threads": "for _ in range(400): threading.Thread(target=time.sleep, args=(5,), daemon=True).start()",
    "children": "for _ in range(50): subprocess.Popen(['sleep', '5'])",
    "scratch": "for n in range(10): open(f'{os.environ[\"TMPDIR\"]}/{n}', 'wb').write(bytes(10 << 20))",
    "deleted": "held = [tempfile.TemporaryFile() for _ in range(10)]; [file.write(bytes(10 << 20)) for file in held]",
}
IMPORTS = "import subprocess, tempfile, threading"

# A child in a session of its own counts, until its parent is asked again, how often it got to run.
SPINNER = """
    counter = os.path.join(os.environ["TMPDIR"], f"counter-{os.getpid()}")
    open(counter, "w").close()
    if os.fork() == 0:
        os.setsid()
        for _ in range(1000):
            with open(counter, "a") as file:
                file.write(".")
            time.sleep(0.005)
        os._exit(0)
    while not os.path.getsize(counter):
        time.sleep(0.005)
"""


def gauntlet(host, sandbox, bots, staff="builtin:random"):
    keys = {"format": "gauntlet", "staff": [staff], "sandbox": sandbox, "limits": {"move": "20s"}}
    write_league(host.folder / "league.yaml", *bots, **keys)
    host.cli("run", "league.yaml", "--out", "out")
    return arena.load(host.folder / "out")


def write_greedy_bots(host):
    for name, code in GREEDY.items():
        write_bot(host.folder / f"{name}.py", f"if turn == 1:\n    {code}\n    time.sleep(0.05)\nreply()", IMPORTS)
    return [f"{name}.py" for name in GREEDY]


@pytest.mark.slow
def test_threads_children_and_scratch_are_capped(host):
    results = gauntlet(host, "auto", write_greedy_bots(host))
    details = {name: faults_of(results, name)[0]["detail"] for name in GREEDY}
    assert "threads" in details["threads"]
    assert "more than 32 processes" in details["children"]
    assert "Write less" in details["scratch"]
    assert "Write less" in details["deleted"]
    assert list((host.folder / "tmp").iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("host", [("root", "current"), ("ordinary", "current")], indirect=True)
def test_without_the_sandbox_they_are_not(host):
    results = gauntlet(host, "off", write_greedy_bots(host))
    assert [game["faults"] for game in results.games()] == [[]] * 2 * len(GREEDY)


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_bot_gets_no_cpu_out_of_turn(host, sandbox):
    report = "print(os.path.getsize(counter), file=sys.stderr)\nreply()"
    write_bot(host.folder / "spinner.py", report, SPINNER)
    write_bot(host.folder / "sleeper.py", "time.sleep(1.5 if turn == 1 else 0)\nreply()")
    gauntlet(host, sandbox, ["spinner.py"], staff="sleeper.py")
    printed = host.cli("logs", "out", "spinner").stdout
    ticks = max(int(line.split()[-1]) for line in printed.splitlines() if "|" in line)
    assert (ticks > 100) == (sandbox == "off")


@pytest.mark.slow
def test_a_reused_process_is_held_to_its_caps_at_later_tables_and_leaves_nothing(host):
    marker = uuid.uuid4().hex
    on_turn = f"if games == 3:\n    {GREEDY['children']}\n    time.sleep(0.05)\nreply()"
    write_probe(host.folder / f"{marker}.py", REUSABLE, on_turn, setup=IMPORTS)
    rivals = ["builtin:random", "builtin:greedy"]
    write_league(host.folder / "league.yaml", f"{marker}.py", *rivals, games_per_bot=4, limits={"move": "20s"})
    told = host.cli("run", "league.yaml", "--out", "out", "--workers", 1).stderr
    assert "in a reused process, which had played 2 games" in told
    assert "more than 32 processes" in told
    assert faults_of(arena.load(host.folder / "out"), marker) == [None] * 4
    wait_until(lambda: not processes_with(marker), 10)
    assert list((host.folder / "tmp").iterdir()) == []


def lingering_bot(host, marker, on_turn):
    """It ignores the end of its input, and has a child in a session of its own."""
    setup = f"""
        import atexit, subprocess
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)", "{marker}"], start_new_session=True)
        atexit.register(time.sleep, 100)
    """
    write_bot(host.folder / f"{marker}.py", on_turn, setup)
    return f"{marker}.py"


@pytest.mark.slow
def test_nothing_outlives_its_table(host):
    marker = uuid.uuid4().hex
    results = gauntlet(host, "auto", [lingering_bot(host, marker, "reply()")])
    assert faults_of(results, marker) == [None, None]
    wait_until(lambda: not processes_with(marker), 10)


@pytest.mark.slow
def test_nothing_outlives_arena_and_its_workers_being_killed_at_once(host):
    marker, thinking = uuid.uuid4().hex, uuid.uuid4().hex
    think = f"subprocess.run([sys.executable, '-c', 'import time; time.sleep(100)', '{thinking}'])"
    bot = lingering_bot(host, marker, think)
    write_league(host.folder / "league.yaml", bot, bot, limits={"move": "100s"})
    with start_cli("run", "league.yaml", prefix=host.prefix, env=os.environ | host.env, cwd=host.folder) as run:
        try:
            wait_until(lambda: processes_with(thinking))
            assert len(processes_with(marker)) == 4
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    wait_until(lambda: not processes_with(marker) and not processes_with(thinking), 10)
