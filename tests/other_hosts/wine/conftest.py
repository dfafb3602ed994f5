"""`.ci/wine` sets up a Windows Python with the wheel in it. These tests drive it, and compare with this host."""

import os
import pty
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.support import OWN_TRACEBACK


class Console:
    def __init__(self, process, terminal):
        self.process, self.terminal, self.shown = process, terminal, b""
        threading.Thread(target=self.watch, daemon=True).start()

    def watch(self):
        with suppress(OSError):
            while data := os.read(self.terminal, 1 << 16):
                self.shown += data

    def type(self, keys):
        os.write(self.terminal, keys.encode())


class Windows:
    def __init__(self, folder, cache):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("ARENA_", "PYTHON"))}
        self.env["ARENA_CACHE"] = windows_path(cache)

    def start(self, *command, env=None, **options):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = ["wine", *map(str, command)]
        return subprocess.Popen(command, cwd=self.folder, env=self.env | (env or {}), **streams, **options)

    @contextmanager
    def in_a_console(self, *command):
        """Run a command in a Windows console, which Wine makes from a terminal. The command is killed at the end."""
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        command = ["setsid", "--ctty", "wine", *command]
        with subprocess.Popen(command, cwd=self.folder, env=self.env, **streams) as process:
            os.close(theirs)
            try:
                yield Console(process, ours)
            finally:
                process.kill()

    def call(self, *command, status=0, typed="", **options):
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = (data.decode() for data in process.communicate(typed.encode(), timeout=600))
            finally:
                process.kill()
        assert process.returncode == status, stdout + stderr
        assert "arena itself failed" not in stderr
        assert not OWN_TRACEBACK.search(stderr), stderr
        return subprocess.CompletedProcess(command, status, stdout, stderr)

    def __call__(self, *arguments, **options):
        """Run the `arena.exe` that pip made."""
        return self.call("arena", *arguments, **options)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="session")
def windows_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("windows") / "Zoë's cache"


@pytest.fixture
def windows(tmp_path, windows_cache):
    """Give a Windows host whose folder's name has a space, an accent, and a letter that its code page lacks."""
    folder = tmp_path / "Élodie Ż"
    folder.mkdir()
    return Windows(folder, windows_cache)
