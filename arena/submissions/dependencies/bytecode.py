"""Compiles an environment's modules, since bots cannot. Compiling runs nothing of them."""

import os
import py_compile
import subprocess
from contextlib import suppress

from arena.common.installation import helper_command

_MEMORY = 2 << 30


def compile_all(folder: str, room: int, seconds: float) -> None:
    """In a process of its own, since a crafted source can exhaust the compiler. Bytecode only saves time."""
    # With -I and -S, nothing in the folder can be imported, and no `.pth` file is read.
    command = helper_command(f"{__name__}:compile_in_this_process", folder, room, options=["-I", "-S", "-B"])
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            timeout=seconds,
        )  # fmt: skip


def compile_in_this_process(folder: str, most_bytes: str) -> None:
    room = int(most_bytes)
    os.umask(0o022)
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and macOS may refuse it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    sources = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    for source in sources:
        if source.endswith(".py") and room > 0:
            with suppress(py_compile.PyCompileError, OSError):
                compiled = py_compile.compile(source, dfile=os.path.relpath(source, folder), doraise=True)
                room -= os.path.getsize(compiled or source)
