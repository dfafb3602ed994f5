"""Run one build command, in the same sandbox that bots play in."""

import os
import re
import stat
from contextlib import closing
from pathlib import Path

from arena.common.limits import MB
from arena.common.system.files import walk_paths
from arena.league.bots.spec import UnusableBotError
from arena.sandbox import host
from arena.sandbox.clock import SYSTEM_CLOCK, Stopwatch, TimeLimit, TimeUp
from arena.sandbox.command import Allowance, CannotExecuteError, Command
from arena.sandbox.output import Log
from arena.sandbox.traces import without_host_paths
from arena.sandbox.transport import OverAllowanceError, Transport
from arena.submissions.languages.toolchains import find_tool, require_interpreter

MAX_BUILD_SECONDS = 120
BUILD_ALLOWANCE = Allowance(memory_mb=2048, scratch_mb=1024, threads=256, processes=64)

_RENAME_SOURCE = Path(__file__).resolve().with_name("cross_folder_rename.c")
_PRELOAD_RENAME = """library=$TMPDIR/arena-rename.so
"$0" -shared -fPIC -o "$library" "$1" 2>/dev/null && export LD_PRELOAD="$library"; shift; exec "$@"
"""
_MAX_MESSAGE_LINES = 25
_OFFLINE = "Builds have no network, so send its libraries with it:"
# Each pattern matches a build's message about a missing library, and maps to the fix.
_HINTS = {
    r"no matching package|offline mode|attempting to make an HTTP": (
        f"{_OFFLINE} run `cargo vendor`, and put what that prints in .cargo/config.toml."
    ),
    r"GOPROXY=off|missing go\.sum entry|no required module": f"{_OFFLINE} run `go mod vendor`.",
    r"error: package \S+ does not exist|unresolved reference\W+(kotlinx|com|org|io)\b": (
        f"{_OFFLINE} put their .jar files in lib/."
    ),
    r"fatal error: '?([\w./+-]{1,100})(?:: No such file|' file not found)": (
        r"The header `\1` is neither in the bot nor on this host. Correct its name, or send it with the bot."
    ),
    r"cannot find -l([\w.+-]{1,100})": r"This host lacks the library `\1`. Send its source with the bot.",
    r"error NU1\d\d\d": f"{_OFFLINE} put their .nupkg files beside the .csproj.",
    r"TS2307|Cannot find module|ENOTCACHED|\b(tsc|esbuild|webpack|rollup|tsup|vite): (command )?not found": (
        f"{_OFFLINE} include node_modules. If you run the league yourself, you can instead write `dependencies: "
        "fetch` in its file."
    ),
}


class BuildFailedError(UnusableBotError):
    def __init__(self, output: str) -> None:
        lines = output.strip().splitlines()
        shown = [line[:300] for line in lines[:_MAX_MESSAGE_LINES]]
        if len(lines) > _MAX_MESSAGE_LINES:
            shown.append("...")
        heading = "The build said:" if lines else "The build printed nothing."
        hints = [match.expand(hint) for pattern, hint in _HINTS.items() if (match := re.search(pattern, output))]
        super().__init__("\n".join([f"It does not compile. {heading}", *shown, *hints[:1]]))
        self.output = output


def compile_in_place(command: Command) -> str:
    """Run the build in its folder and return its output.

    Raise UnusableBotError or MissingToolchainError if it fails.
    """
    require_interpreter(command)
    output = Log()
    try:
        with closing(host.start(_with_working_rename(command))) as process:
            status = _wait_for_exit(process, output)
    except CannotExecuteError as error:
        raise UnusableBotError(f"Its build could not start {error.program}: {error}.") from None
    except OverAllowanceError as excess:
        raise UnusableBotError(f"Its build {excess}.") from None
    except TimeUp:
        raise UnusableBotError(f"Its build took more than {MAX_BUILD_SECONDS} s.") from None
    text = without_host_paths(output.take(), process.environment)
    if status:
        raise BuildFailedError(text)
    return text


def _with_working_rename(command: Command) -> Command:
    """On a kernel that refuses renames between folders, compile a `rename` that copies, and load it into the build."""
    if command.isolation is None or command.isolation.allows_renames or not (compiler := find_tool("cc")):
        return command
    return command._replace(
        argv=("/bin/sh", "-c", _PRELOAD_RENAME, compiler.path, str(_RENAME_SOURCE), *command.argv),
        readable=(*command.readable, *compiler.readable),
    )


def _wait_for_exit(process: Transport, output: Log) -> int:
    process.end_input()
    stopwatch = Stopwatch(SYSTEM_CLOCK, process, TimeLimit(MAX_BUILD_SECONDS), SYSTEM_CLOCK.now(), cpu_before=0.0)
    while True:
        status = process.exit_status()
        output.write(b"".join(process.receive(stopwatch.seconds_until_next_sample() if status is None else 0.0)))
        if status is not None:
            process.inspect()
            return status
        if not stopwatch.seconds_until_next_sample():
            stopwatch.sample()


def make_runnable(command: Command) -> None:
    """Set the execute bit on every file, because a linker's chmod is ignored in a sandbox without namespaces.

    Raise UnusableBotError if the files of a sandboxed build are too large.
    """
    total_bytes = 0
    for path in walk_paths(command.folder):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            os.chmod(path, 0o755)
            total_bytes += status.st_size
    # Sparse files and hard links use no disk space, but sealing the build would have to read them in full.
    if command.isolation and total_bytes > command.allowance.scratch_mb * MB:
        raise UnusableBotError(f"Its build wrote more than {command.allowance.scratch_mb} MB of files.")
