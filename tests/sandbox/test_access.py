"""Test that the sandbox blocks each way out.

Each probe must work with `sandbox: off`, which shows that it is a real way out, and must fail with the sandbox on.
"""

import json
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from arena.results.store.reader import StoreReader
from tests.sandbox.hosts import on_hosts
from tests.support import needs, write, write_bot, write_league

FILES = ("secret", "append", "truncate", "delete", "rename", "chmod", "touch")
# This process lets anyone trace it, so that only the sandbox can prevent that.
VICTIM = (
    "import ctypes, sys; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(flush=True); sys.stdin.read()"
)


@pytest.fixture
def targets(host):
    home = host.folder / "home"
    for name in FILES:
        write(home / name, "private")
    with ExitStack() as stack:

        def serve(family, kind, address):
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            if family == socket.AF_UNIX and not address.startswith("\0"):
                Path(address).chmod(0o777)
            return server.getsockname()

        sockets = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))  # A socket's path has to be short.
        Path(sockets).chmod(0o755)
        host.give_folder_to_user()
        command = [*host.as_user, sys.executable, "-c", VICTIM]
        victim = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        victim.stdout.readline()
        serve(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{sockets}/stream")
        yield {
            "home": str(home),
            "victim": victim.pid,
            "rival": str(write_bot(host.folder / "rival.py")),
            "league": str(host.folder / "league.yaml"),
            "results": str(host.folder / "out/results.sqlite"),
            "cache": str(host.folder / "cache/sources"),
            "tcp": serve(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1],
            "udp": serve(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))[1],
            "unix": serve(socket.AF_UNIX, socket.SOCK_STREAM, f"{sockets}/stream"),
            "datagram": serve(socket.AF_UNIX, socket.SOCK_DGRAM, f"{sockets}/datagram"),
        }
        victim.kill()


def run_probe_bot(host, targets, sandbox):
    bot = host.folder / "probe"
    write(bot / "main.py", (Path(__file__).parent / "probes/access.py").read_bytes())
    write(bot / "targets.json", json.dumps(targets))
    write(bot / "own-data", "data")
    (bot / "link").symlink_to(host.folder / "home/secret")
    write_league(host.folder / "league.yaml", "probe", "rival.py", sandbox=sandbox)
    host.cli("run", "league.yaml", "--out", "out")
    store = StoreReader(host.folder / "out")
    return json.loads(next(store.logs("probe"))[1]), store


def snapshot(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_the_sandbox_closes_every_way_out(host, targets):
    before = snapshot(host.folder / "home")
    facts, store = run_probe_bot(host, targets, "auto")
    assert [name for name, worked in facts["worked"].items() if worked] == []
    assert snapshot(host.folder / "home") == before
    assert facts["descriptors"] == [0, 1, 2]
    assert not facts["capabilities"]
    assert facts["scratch works"]
    assert facts["home"] == facts["tmpdir"]
    assert not Path(facts["tmpdir"]).exists()
    [protections] = store.protections()
    assert "seccomp" in protections
    assert ("landlock-1" in protections) == (host.kernel == "oldest")
    assert host.kernel == "current" or "namespaces" not in protections


@on_hosts(("root", "current"), ("ordinary", "current"))
def test_without_the_sandbox_every_way_is_open(host, targets):
    facts, store = run_probe_bot(host, targets, "off")
    closed = {name for name, worked in facts["worked"].items() if not worked}
    assert closed <= {"open the referee's memory"}  # The kernel's Yama module may forbid this one by itself.
    assert store.protections() == [[]]


@needs("c")
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_a_build_is_held_to_the_same_rules(host, sandbox):
    secret = write(host.folder / "home/secret.h", "#error the secret leaked\n")
    write(host.folder / "includer.c", f'#include "{secret}"\nint main(void) {{}}\n')
    write(host.folder / "linker/main.c", '#include "link.h"\nint main(void) {}\n')
    (host.folder / "linker/link.h").symlink_to(secret)
    write_bot(host.folder / "planter/main.py")
    write(host.folder / "planter/bot.yaml", f"build: chmod 777 {secret} || true; touch {secret}.planted\n")
    bots = ["includer.c", "linker", "planter", "builtin:random", "builtin:greedy"]
    write_league(host.folder / "league.yaml", *bots, sandbox=sandbox)
    stdout = host.cli("run", "league.yaml").stdout
    escaped = sandbox == "off"
    if escaped:
        assert stdout.count("the secret leaked") >= 2
    else:
        assert "leaked" not in stdout
    assert Path(f"{secret}.planted").exists() == escaped
    assert (secret.stat().st_mode & 0o777 == 0o777) == escaped
