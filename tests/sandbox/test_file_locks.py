"""Test that two bots at one table cannot recognise each other by a lock on a file that both can read."""

import pytest

import arena
from tests.sandbox.hosts import on_hosts
from tests.support import faults_of, write, write_bot, write_league

OPEN_FILES = """
import fcntl, struct
files = {{name: open("{folder}/" + name) for name in ("flock", "posix", "ofd")}}
def request(name, command, kind):
    return struct.unpack("hhqqi", fcntl.fcntl(files[name], command, struct.pack("hhqqi", kind, 0, 0, 0, 0)))[0]
"""
TAKE_LOCKS = """
fcntl.flock(files["flock"], fcntl.LOCK_SH)
request("posix", fcntl.F_SETLKW, fcntl.F_RDLCK)
request("ofd", fcntl.F_OFD_SETLK, fcntl.F_RDLCK)
"""
REPORT_LOCKS = """
seen = [name for name in ("posix", "ofd") if request(name, fcntl.F_GETLK, fcntl.F_WRLCK) != fcntl.F_UNLCK]
try:
    fcntl.flock(files["flock"], fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    seen.append("flock")
assert not seen, " ".join(seen)
reply()
"""


@on_hosts(("root", "current"), ("ordinary", "no namespaces"))
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_lock_shows_to_another_bot_only_without_the_sandbox(host, sandbox):
    for name in ("flock", "posix", "ofd"):
        write(host.folder / "library" / name, "")
    setup = OPEN_FILES.format(folder=host.folder / "library")
    write_bot(host.folder / "bots/holder.py", setup=setup + TAKE_LOCKS)
    write_bot(host.folder / "bots/seeker.py", REPORT_LOCKS, setup)
    write_league(host.folder / "league.yaml", "bots/*", allow_read=["library"], sandbox=sandbox)
    host.cli("run", "league.yaml", "--out", "out")
    results = arena.load(host.folder / "out")
    assert faults_of(results, "holder") == [None, None]
    if sandbox == "off":
        assert all("posix ofd flock" in fault["detail"] for fault in faults_of(results, "seeker"))
    else:
        assert faults_of(results, "seeker") == [None, None]
