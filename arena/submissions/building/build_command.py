"""Runs one build command, under the same sandbox as play."""

import os
import re
import stat
from contextlib import closing

from arena.common.limits import MB
from arena.league.bots.spec import Unusable
from arena.sandbox import host
from arena.sandbox.clock import SYSTEM_CLOCK, Pace, Stopwatch, TimeUp
from arena.sandbox.command import Allowance, CannotExecute, Command
from arena.sandbox.output import Log, without_host_paths
from arena.sandbox.transport import OverAllowance, Transport
from arena.submissions.building.seal import everything_in
from arena.submissions.languages.toolchains import require_interpreter

BUILD_SECONDS = 120
BUILD_ALLOWANCE = Allowance(memory_mb=2048, scratch_mb=1024, threads=256, processes=64)

_MESSAGE_LINES = 25
_OFFLINE = "Builds have no network, so send its libraries with it:"
# What a build may say of a library that it lacks, and the fix.
_HINTS = {
    r"no matching package|offline mode|attempting to make an HTTP": (
        f"{_OFFLINE} run `cargo vendor`, and put what that prints in .cargo/config.toml."
    ),
    r"GOPROXY=off|missing go\.sum entry|no required module": f"{_OFFLINE} run `go mod vendor`.",
    r"error: package \S+ does not exist": f"{_OFFLINE} put their .jar files in lib/.",
    r"error NU1\d\d\d": f"{_OFFLINE} put their .nupkg files beside the .csproj.",
    r"TS2307|Cannot find module|ENOTCACHED|\b(tsc|esbuild|webpack|rollup|tsup|vite): (command )?not found": (
        f"{_OFFLINE} include node_modules. Or have the league say `dependencies: fetch`, which honours package.json."
    ),
}


class BuildFailed(Unusable):
    def __init__(self, output: str) -> None:
        lines = output.strip().splitlines()
        shown = [line[:300] for line in lines[:_MESSAGE_LINES]]
        if len(lines) > _MESSAGE_LINES:
            shown.append("...")
        heading = "The build said:" if lines else "The build was silent."
        hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, output)]
        super().__init__("\n".join([f"It does not compile. {heading}", *shown, *hints[:1]]))
        self.output = output


def compile_in_place(command: Command) -> str:
    """What the build printed. Raises Unusable, or MissingToolchain."""
    require_interpreter(command)
    output = Log()
    try:
        with closing(host.start(command)) as process:
            status = _wait(process, output)
    except CannotExecute as error:
        raise Unusable(f"Its build could not start {error.program}: {error}.") from None
    except OverAllowance as excess:
        raise Unusable(f"Its build {excess}.") from None
    except TimeUp:
        raise Unusable(f"Its build took more than {BUILD_SECONDS} s.") from None
    printed = without_host_paths(output.take(), process.surroundings)
    if status:
        raise BuildFailed(printed)
    _make_runnable(command)
    return printed


def _wait(process: Transport, output: Log) -> int:
    process.end_input()
    stopwatch = Stopwatch(SYSTEM_CLOCK, process, Pace(BUILD_SECONDS), SYSTEM_CLOCK.now(), cpu_before=0.0)
    while True:
        status = process.exit_status()
        output.write(b"".join(process.receive(stopwatch.until_next_look() if status is None else 0.0)))
        if status is not None:
            process.inspect()
            return status
        if not stopwatch.until_next_look():
            stopwatch.look()


def _make_runnable(command: Command) -> None:
    """Without namespaces a linker's chmod is ignored, so the run bit is set here."""
    length = 0
    for path in everything_in(command.folder):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            os.chmod(path, 0o755)
            length += status.st_size
    # Sparse files and hard links take no room, but the seal would have to read them whole.
    if command.isolation and length > command.allowance.scratch_mb * MB:
        raise Unusable(f"Its build wrote more than {command.allowance.scratch_mb} MB of files.")
