"""Builds a bot in the cache, once for each version of its source, under the same sandbox as play."""

import errno
import fcntl
import hashlib
import os
import select
import shutil
import stat
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from arena.bots import runtime
from arena.bots.cache import cache_folder, load_tree
from arena.bots.commands import Commands, commands_for, first_program
from arena.bots.spec import BotSpec, Unusable
from arena.bots.toolchains import MissingToolchain, is_known
from arena.bots.tree import write_tree
from arena.errors import HostError
from arena.limits import MB
from arena.sandbox.clock import Clock, tick_for
from arena.sandbox.command import Allowance, CannotExecute, Command, Isolation
from arena.sandbox.launch import Child, OverAllowance
from arena.sandbox.output import Log
from arena.sandbox.scratch import remove_tree

BUILD_SECONDS = 120
BUILD_ALLOWANCE = Allowance(memory_mb=2048, scratch_mb=1024, threads=256, processes=64)

_MESSAGE_LINES = 25
_NEARLY_FULL = 32 * MB
_BAD_NAMES = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)


@dataclass(frozen=True)
class Workshop:
    """The conditions under which bots are built and run."""

    isolation: Isolation | None
    memory_mb: int
    allow_read: tuple[str, ...] = ()


def build(bot: BotSpec, workshop: Workshop) -> Command:
    """The command that starts the bot. Raises Unusable, or MissingToolchain."""
    if bot.problem:
        raise Unusable(bot.problem)
    require_toolchains(bot, workshop.allow_read, sandboxed=workshop.isolation is not None)
    commands = commands_for(bot.recipe, bot.args, workshop.memory_mb)
    env = runtime.environment(commands.tools, workshop.allow_read, sandboxed=workshop.isolation is not None)
    readable = runtime.readable_paths(commands.tools, workshop.allow_read)
    if bot.recipe.language == "builtin":
        folder = cache_folder("empty")
    else:
        folder = cache_folder("builds") / _build_key(bot, commands, workshop)
        command = Command(
            tuple(commands.build), str(folder), env | commands.build_env, BUILD_ALLOWANCE, workshop.isolation, readable,
            writes_folder=True,
        )  # fmt: skip
        _build_once(bot.source, command)
        _require_own_or_installed(bot.recipe.run, env, folder)
    env |= commands.run_env | dict(bot.env)
    return Command(tuple(commands.run), str(folder), env, Allowance(workshop.memory_mb), workshop.isolation, readable)


def require_toolchains(bot: BotSpec, allow_read: tuple[str, ...], sandboxed: bool) -> None:
    """Raise MissingToolchain for what can be known to be missing before a build."""
    if bot.problem:
        return
    env = runtime.environment(commands_for(bot.recipe, bot.args, 0).tools, allow_read, sandboxed)
    for command in (bot.recipe.build, bot.recipe.run):
        # An unknown word at the start of `run` may yet be a file of the bot's, or one that its build makes.
        if (program := _uninstalled_program(command, env)) and (command == bot.recipe.build or is_known(program)):
            raise MissingToolchain(program)


def _build_key(bot: BotSpec, commands: Commands, workshop: Workshop) -> str:
    tools = [(tool.path, os.stat(tool.path).st_mtime_ns) for tool in commands.tools]
    # What was built outside the sandbox, or with more to read, may hold what this build could not have seen.
    parts = (bot.source, commands.build, tools, workshop.isolation is None, workshop.allow_read)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _require_own_or_installed(command: str | None, env: Mapping[str, str], folder: Path) -> None:
    if program := _uninstalled_program(command, env):
        if os.path.lexists(folder / program):
            raise Unusable(f"Its command starts with `{program}`, one of its own files. Write `./{program}`.")
        raise MissingToolchain(program)


def _uninstalled_program(command: str | None, env: Mapping[str, str]) -> str | None:
    program = first_program(command or "")
    return program if program and not shutil.which(program, path=env["PATH"]) else None


def _build_once(source: str, command: Command) -> None:
    folder = Path(command.folder)
    done = folder.with_suffix(".done")
    try:
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if done.exists() and folder.exists():
                return
            done.unlink(missing_ok=True)
            remove_tree(folder)
            folder.mkdir()
            try:
                write_tree(load_tree(source), folder)
                if command.argv:
                    _compile(command)
                    _make_runnable(folder)
            except Unusable:
                nearly_full = shutil.disk_usage(folder).free < _NEARLY_FULL
                remove_tree(folder)
                if nearly_full:
                    raise HostError(f"The disk that holds {folder.parent} is full. Free some space.") from None
                raise
            done.touch()
    except OSError as error:
        if error.errno in _BAD_NAMES:
            raise Unusable(f"Its files cannot be unpacked: {error.strerror}. Use short, distinct names.") from None
        raise HostError(f"Cannot build in {folder.parent}: {error.strerror}. Free some space and run again.") from None


def _compile(command: Command) -> None:
    output = Log()
    try:
        child = Child(command)
    except CannotExecute as error:
        raise Unusable(f"Its build could not start {command.argv[0]}: {error}.") from None
    try:
        child.close_stdin()
        status = _wait(child, output)
    except OverAllowance as excess:
        raise Unusable(f"Its build {excess}.") from None
    finally:
        child.close()
    if status:
        lines = output.take().replace(command.folder + "/", "").strip().splitlines()
        shown = [line[:300] for line in lines[:_MESSAGE_LINES]] + ["..."] * (len(lines) > _MESSAGE_LINES)
        raise Unusable(
            "\n".join([f"It does not compile. {'The build said:' if lines else 'The build was silent.'}", *shown])
        )


def _wait(child: Child, output: Log) -> int:
    clock, tick = Clock(BUILD_SECONDS), tick_for(BUILD_SECONDS)
    streams = select.poll()
    for stream in (child.stdout, child.stderr):
        streams.register(stream, select.POLLIN)
    last_look = time.monotonic()
    while True:
        status = child.returncode()
        ready = streams.poll(0 if status is not None else 5)
        for stream, _ in ready:
            if data := os.read(stream, 1 << 16):
                output.write(data)
            else:
                streams.unregister(stream)
        if status is not None and not ready:
            child.inspect()
            return status
        if (waited := time.monotonic() - last_look) >= tick:
            if clock.expired_after(waited, child.inspect()):
                raise Unusable(f"Its build took more than {BUILD_SECONDS} s.")
            last_look = time.monotonic()


def _make_runnable(folder: Path) -> None:
    """Without namespaces a linker's chmod is ignored, so the run bit is set here."""
    for parent, _, names in os.walk(folder):
        for name in names:
            if stat.S_ISREG(os.lstat(path := os.path.join(parent, name)).st_mode):
                os.chmod(path, 0o755)
