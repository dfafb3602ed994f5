"""Compile an environment's modules to bytecode, because bots cannot save it. Compiling runs none of their code."""

import os
import py_compile
import subprocess
from contextlib import suppress

from arena.common.installation import helper_command

_MAX_MEMORY_BYTES = 2 << 30


def compile_all(folder: str, max_bytes: int, seconds: float) -> None:
    """Compile the modules in a separate process, because a crafted source file can exhaust the compiler.

    Failures are ignored, because bytecode only saves time.
    """
    # With -I and -S, nothing in the folder can be imported, and no `.pth` file is read.
    command = helper_command(f"{__name__}:compile_in_this_process", folder, max_bytes, options=["-I", "-S", "-B"])
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            timeout=seconds,
        )  # fmt: skip


def compile_in_this_process(folder: str, max_bytes: str) -> None:
    bytes_left = int(max_bytes)
    os.umask(0o022)
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and macOS may refuse it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    sources = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    for source in sources:
        if source.endswith(".py") and bytes_left > 0:
            with suppress(py_compile.PyCompileError, OSError):
                compiled = py_compile.compile(source, dfile=os.path.relpath(source, folder), doraise=True)
                bytes_left -= os.path.getsize(compiled or source)
