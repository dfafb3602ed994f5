"""Test that a bot's processes are found without listing all of the host's."""

import os
import sys
from contextlib import closing

import pytest

from arena.sandbox import members
from arena.sandbox.command import Allowance, Command
from arena.sandbox.host import sandbox_support
from arena.sandbox.unix_transport import UnixTransport
from arena.submissions.building.runtime import base_paths
from tests.support import needs_sandbox

pytestmark = needs_sandbox

# At each line of input, this program replaces its one orphaned grandchild with a new one.
ORPHAN_MAKER = """
import os, sys
keep = None
print(flush=True)
for line in sys.stdin:
    if keep:
        os.close(keep)
    wait, keep = os.pipe()
    if not (child := os.fork()):
        if not os.fork():
            os.close(keep)
            os.read(wait, 1)
        os._exit(0)
    os.waitpid(child, 0)
    print(flush=True)
"""


@pytest.fixture(params=["namespaces", "no namespaces", "no sandbox"])
def bot(request):
    isolation = {
        "namespaces": sandbox_support().isolation,
        "no namespaces": sandbox_support().isolation._replace(namespaces=False),
    }
    argv = (sys.executable, "-S", "-c", ORPHAN_MAKER)
    command = Command(argv, "/usr/bin", {}, Allowance(256), isolation.get(request.param), base_paths())
    with closing(UnixTransport(command)) as bot:
        assert bot.receive(30)[0]
        yield bot


def test_an_orphan_is_found_at_once_even_in_the_place_of_another(bot):
    child = bot._child
    assert child.inspect().pids == [child.group]
    seen = {child.group}
    for _ in range(5):
        bot.send(b"\n")
        assert bot.receive(30)[0]
        assert len(set(child.inspect().pids) - seen) == 1
        seen.update(child.inspect().pids)


def test_the_host_is_not_listed_while_nothing_is_forked(bot, monkeypatch):
    listed, listdir = [], os.listdir
    monkeypatch.setattr(members, "_read_fork_marker", lambda: b"the same")
    bot.inspect()
    monkeypatch.setattr(os, "listdir", lambda path: listed.append(path) or listdir(path))
    assert bot._child.inspect().pids == [bot._child.group]
    assert "/proc" not in listed
