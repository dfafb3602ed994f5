"""Test leagues on Windows: the same games as on Linux, limits, locks, and stopping."""

import json
import shutil
import uuid

import py7zr
import pytest

import arena
from tests.other_hosts.wine.conftest import windows_path
from tests.server.servers import InProcessServer
from tests.server.support import class_league
from tests.support import (
    ROOT,
    bot_source,
    cli,
    faults_of,
    processes_with,
    stored_games,
    wait_until,
    write,
    write_bot,
    write_league,
)

RANDOM = "builtin:random"
CRASH = r"""#include <stdio.h>
int main(void) {
    puts("{\"ready\":true}");
    fflush(stdout);
    for (int lines = 0; lines < 3;) lines += getchar() == '\n';
    return *(volatile int *)0;
}
"""


def export(folder):
    return cli("export", folder, "--events", "--luck").stdout


def test_a_seed_gives_the_same_export_as_on_linux(windows):
    folder = windows.folder
    cli("new", folder / "bots/snake")
    cli("new", folder / "bots/Sea", "--lang", "c")
    write(folder / "bots/crash.c", CRASH)
    write(folder / "bots/raises/main.py", "import json\nfrom arena.sdk import run\nrun(lambda *_: json.loads(''))\n")
    write_bot(folder / "bots/illegal.py", "reply(999)")
    bots = ["bots\\*", RANDOM, "builtin:heuristic"]
    write_league(folder / "league.yaml", *bots, seats=[2, 3], games_per_bot=6, sandbox="off", rules={}, luck="auto")
    windows("run", "league.yaml", "--out", "there")
    cli("run", "league.yaml", "--out", "here", cwd=folder)
    assert "Segmentation fault" in export(folder / "here")
    assert windows("export", "there", "--events", "--luck").stdout == export(folder / "here")
    assert windows("standings", "here").stdout == cli("standings", "there", cwd=folder).stdout.replace("there", "here")


def test_the_demo_needs_no_edit(windows):
    for part in ("bots", "configs"):
        shutil.copytree(ROOT / part, windows.folder / part)
    assert "not isolated" in windows("run", "configs\\league.yaml", "--for", "8s").stderr


def test_other_peoples_bots_are_refused_and_pointed_to_wsl(windows):
    write_league(windows.folder / "league.yaml", write_bot(windows.folder / "mine.py").name, RANDOM)
    refusal = windows("run", "league.yaml", status=1).stderr
    assert "`sandbox: off`" in refusal
    assert "wsl --install" in refusal
    assert not (windows.folder / "results").exists()


@pytest.mark.parametrize(
    ("on_turn", "kind"),
    [
        ("time.sleep(60)", "timeout"),
        ("[0 for _ in range(10**9) if False]", "timeout"),
        ("subprocess.run([sys.executable, '-c', 'for _ in range(10**9): pass'])", "timeout"),
        ("print('x' * 3_000_000)", "output_limit"),
        ("kept = b'x' * (200 << 20); reply()", "memory"),
        ("subprocess.run([sys.executable, '-c', 'import time; kept = b\"x\" * (200 << 20); time.sleep(9)'])", "memory"),
        ("sys.exit(3)", "crash"),
    ],
)
def test_limits_hold(windows, on_turn, kind):
    write_bot(windows.folder / "bad.py", on_turn, "import subprocess")
    limits = {"move": "500ms" if kind == "timeout" else "20s", "memory": "100MB"}
    write_league(windows.folder / "league.yaml", "bad.py", RANDOM, sandbox="off", limits=limits)
    windows("run", "league.yaml", "--out", "out")
    assert [fault["kind"] for fault in faults_of(arena.load(windows.folder / "out"), "bad")] == [kind] * 2


def test_a_bot_does_not_run_out_of_turn(windows):
    """The bot's thread ticks every 10 ms. The bot fails if the ticks went on while its opponent slept."""
    setup = """
        import threading
        ticks = []
        threading.Thread(target=lambda: [ticks.append(time.sleep(0.01)) for _ in range(9000)], daemon=True).start()
    """
    write_bot(windows.folder / "busy.py", "assert len(ticks) < 100 or turn == 1; ticks.clear(); reply()", setup)
    write_bot(windows.folder / "slow.py", "time.sleep(3 * (turn == 3)); reply()")
    write_league(windows.folder / "league.yaml", "busy.py", "slow.py", sandbox="off", limits={"move": "10s"})
    windows("run", "league.yaml", "--out", "out")
    assert faults_of(arena.load(windows.folder / "out"), "busy") == [None, None]


STALLING = """
import subprocess
wait = "import time; time.sleep(200)"
def stall_in_the_second_table():
    with open(os.environ["TALLY"], "a") as tally:
        tally.write("x")
        if tally.tell() > 32:
            grandchild = [sys.executable, "-c", wait, sys.argv[1]]
            subprocess.run([sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *grandchild])
"""


@pytest.fixture
def stalled_marker(windows):
    """Write a league that stalls halfway on Windows, while a bot waits for its grandchild.

    Return the marker that the bot, its child and its grandchild have in their command lines.
    """
    marker = uuid.uuid4().hex
    on_turn = "if os.name == 'nt' and game > seen: seen = game; stall_in_the_second_table()\nreply()"
    write_bot(windows.folder / "parent.py", on_turn, STALLING + "seen = 0")
    parent = {"path": "parent.py", "args": marker, "env": {"TALLY": windows_path(windows.folder / "tally")}}
    keys = {"sandbox": "off", "games_per_bot": 80, "limits": {"move": "200s"}}
    write_league(windows.folder / "league.yaml", parent, RANDOM, luck="auto", **keys)
    return marker


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_a_stopped_run_leaves_no_process_and_goes_on_under_linux(windows, stalled_marker, stop):
    folder = windows.folder
    with windows.in_a_console(
        "python", "-m", "arena", "run", "league.yaml", "--out", "out", "--workers", "1"
    ) as console:
        wait_until(lambda: len(processes_with(stalled_marker)) == 3, seconds=200)
        assert "Another run is using" in windows("run", "league.yaml", "--out", "out", status=2).stderr
        assert windows("export", "out").stdout
        if stop == "Ctrl-C":
            console.type("\x03")
            assert console.process.wait(60) == 130
            wait_until(lambda: b"Interrupted." in console.shown)
            assert b"Traceback" not in console.shown
    wait_until(lambda: not processes_with(stalled_marker), what="the bot's descendants to end")
    assert 0 < stored_games(folder / "out") < 80
    cli("run", "league.yaml", "--out", "out", cwd=folder)
    cli("run", "league.yaml", "--out", "whole", cwd=folder)
    assert export(folder / "out") == export(folder / "whole")


def test_a_folder_from_linux_goes_on_under_windows(windows):
    folder = windows.folder
    write_bot(folder / "in/ada.py")
    write_league(folder / "league.yaml", "in/*", RANDOM, sandbox="off", games_per_bot=4, luck="auto")
    cli("run", "league.yaml", "--out", "out", cwd=folder)
    write_league(folder / "league.yaml", "in/*", RANDOM, "builtin:greedy", sandbox="off", games_per_bot=4, luck="auto")
    shutil.copytree(folder / "out", folder / "twin")
    windows("run", "league.yaml", "--out", "out", "--update")
    cli("run", "league.yaml", "--out", "twin", "--update", cwd=folder)
    assert export(folder / "out") == export(folder / "twin")
    assert [row["bot"] for row in json.loads(windows("versions", "out", "--format", "json").stdout)].count("ada") == 1
    assert "previous-1" in windows("run", "league.yaml", "--out", "out", "--fresh").stderr


def test_a_trusted_class_is_graded_as_on_linux(windows):
    folder = windows.folder
    write_bot(folder / "submissions/Ann Lee.py")
    with py7zr.SevenZipFile(folder / "submissions/Ben Roe.7z", "w") as archive:
        archive.writestr(bot_source(), "main.py")
    class_league(folder, sandbox="off", teams="off")
    windows("run", "league.yaml", "--out", "out")
    assert windows("grades", "out").stdout == cli("grades", "out", cwd=folder).stdout
    assert "Ben Roe" in windows("similar", "out", "--format", "json").stdout
    windows("backup", "out", "copy")
    assert export(folder / "copy") == export(folder / "out")


def test_a_cluster_is_refused_before_it_is_looked_for(windows):
    write_league(windows.folder / "league.yaml", RANDOM, "builtin:greedy")
    assert "WSL2" in windows("run", "league.yaml", "--cluster", "127.0.0.1:1", status=1).stderr


def test_a_student_uploads_to_a_server(windows):
    write_bot(windows.folder / "mine/main.py")
    with InProcessServer(class_league(windows.folder)) as server:
        assert "signed in as Zoé" in windows("login", server.accounts("add", "Zoé")["link"]).stdout
        sent = json.loads(windows("submit", "mine", "--to", server.url, "--format", "json").stdout)
    assert sent["status"] == "playing"


SHARING_A_LOCK = """\
from pathlib import Path
from arena.common.system.locks import Lock
first, second = Lock(Path("lock")), Lock(Path("lock"))
first.acquire(shared=True, wait=False)
second.acquire(shared=True, wait=False)
for lock in (first, second):
    try:
        lock.acquire(wait=False)
        print("taken")
    except BlockingIOError:
        print("in use")
"""


def test_only_the_last_holder_of_a_shared_lock_can_make_it_exclusive(windows):
    write(windows.folder / "sharing.py", SHARING_A_LOCK)
    assert windows.call("python", "sharing.py").stdout.splitlines() == ["in use", "taken"]
