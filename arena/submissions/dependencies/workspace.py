"""Run uv or npm in a temporary folder, and stop it when it exceeds the quota. Neither tool has such limits itself."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.league.bots.cache import MIN_FREE_BYTES, cache_folder, disk_space_error
from arena.submissions.dependencies.quota import QuotaMeter

_POLL_SECONDS = 0.02
_MAX_OUTPUT_BYTES = 16 * MB
_FULL_DISK_MESSAGE = re.compile(r"no space left on device|disk quota exceeded|not enough space on the disk", re.I)


@dataclass(frozen=True)
class ToolResult:
    status: int
    stdout: str
    stderr: str


class Workspace:
    """A workspace holds everything that a tool writes for one environment. Only arena puts other files in it."""

    def __init__(self, root: Path, meter: QuotaMeter) -> None:
        self.root = root
        self.meter = meter
        self.project = root / "project"
        """The tool starts in this folder, which holds its manifest."""
        self.cache = root / "cache"
        self._output = root / "output"
        for folder in (self.project, self.cache, self._output):
            folder.mkdir()

    def run(self, command: Sequence[str], env: Mapping[str, str]) -> ToolResult:
        """Run a tool to its end. Raise UnusableBotError if it exceeds the quota or fills the disk."""
        self.meter.check_time()
        with (self._output / "stdout").open("w+b") as stdout, (self._output / "stderr").open("w+b") as stderr:
            try:
                # The umask is fixed, because a bot may run as another user.
                process = subprocess.Popen(
                    command, cwd=self.project, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr,
                    umask=0o022,
                )  # fmt: skip
            except OSError as error:
                raise HostError(f"Cannot start {command[0]}: {error.strerror}. Install it again.") from None
            try:
                status = self._watch(process)
            finally:
                _kill(process)
            result = ToolResult(status, self._read_output(stdout), self._read_output(stderr))
        # The free space may not show this. A tool removes its unfinished files, and a user's disk quota never shows.
        if _FULL_DISK_MESSAGE.search(result.stderr):
            raise disk_space_error("Installing the packages", self._free_bytes())
        return result

    def _watch(self, process: "subprocess.Popen[bytes]") -> int:
        """Wait for the tool and return its exit status. The last check comes after it has ended."""
        interval = _POLL_SECONDS
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(interval)
            started = time.monotonic()
            # Each folder may reach the quota, because a file is in the tool's cache as well as where it is installed.
            for folder in self.root.iterdir():
                self.meter.check_folder(folder)
            if self._free_bytes() < MIN_FREE_BYTES:
                raise disk_space_error("Installing the packages", self._free_bytes())
            if process.returncode is not None:
                return process.returncode
            self.meter.check_time()
            for member in _process_tree(process):
                with suppress(psutil.Error):
                    self.meter.check_memory(member.memory_info().rss)
            interval = max(_POLL_SECONDS, time.monotonic() - started)

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free

    def _read_output(self, file: IO[bytes]) -> str:
        file.seek(0)
        return file.read(_MAX_OUTPUT_BYTES).decode(errors="replace").replace(str(self.root), "...")


@contextmanager
def open_workspace(meter: QuotaMeter) -> Iterator[Workspace]:
    """Yield a new workspace, and remove it afterwards. Pruning the cache removes one that a killed process has left."""
    folder = cache_folder("environments")
    try:
        root = Path(tempfile.mkdtemp(dir=folder))
        try:
            if shutil.disk_usage(root).free < MIN_FREE_BYTES:
                raise HostError(f"The disk that holds {folder} is full. Free some space.")
            yield Workspace(root, meter)
        finally:
            remove_tree(root)
    except OSError as error:
        raise HostError(f"Cannot write in {folder}: {error.strerror}. Free some space and run again.") from None


def _process_tree(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    try:
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        for member in _process_tree(process):
            with suppress(psutil.Error):
                member.kill()
        process.wait()
