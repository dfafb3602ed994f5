"""From a bot to the command that starts it, by way of a build in the cache for each version of its source."""

import hashlib
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.bots.cache import cache_folder, load_tree
from arena.bots.spec import BotSpec, Unusable
from arena.bots.tree import Tree
from arena.building import runtime, seal
from arena.building.build_folder import fill
from arena.building.commands import Commands, commands_for, first_program
from arena.building.compiling import BUILD_ALLOWANCE
from arena.languages.toolchains import MissingToolchain, is_known
from arena.sandbox.command import Allowance, Command, Isolation


@dataclass(frozen=True)
class BuildSettings:
    """The conditions under which bots are built and run."""

    isolation: Isolation | None
    memory_mb: int
    allow_read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Built:
    command: Command
    stamps: dict[str, seal.Stamp]
    """Of its files, and of the tools and the SDK that it runs with."""

    def is_untouched(self) -> bool:
        if self.command.isolation is None:  # Then a bot may change its own files.
            return os.path.isdir(self.command.folder)
        return seal.stamps(self.stamps) == self.stamps


def build(
    bot: BotSpec, settings: BuildSettings, usable: Callable[[Path], bool] = seal.is_intact, files: Tree | None = None
) -> Built:
    """An earlier build is kept if `usable`. The files come from the cache unless given.

    Raises Unusable, or MissingToolchain.
    """
    if bot.problem:
        raise Unusable(bot.problem, bot.blame)
    commands = commands_for(bot.program.recipe, bot.program.args, settings.memory_mb)
    sdk = runtime.sdk_link()
    sdk_stamp = seal.stamps([sdk])  # Now, so that it shows if the link is removed during the build.
    env = runtime.environment(sdk, commands.tools, settings.allow_read, sandboxed=settings.isolation is not None)
    _require_programs(bot, env)
    readable = runtime.readable_paths(sdk, commands.tools, settings.allow_read)
    if bot.program.recipe.language == "builtin":
        folder = cache_folder("empty")
    else:
        folder = cache_folder("builds") / _build_key(bot, commands, settings)
        build_env = env | commands.build_env | runtime.ignoring_projects_above(folder)
        command = Command(
            tuple(commands.build), str(folder), build_env, BUILD_ALLOWANCE, settings.isolation, readable,
            writes_folder=True,
        )  # fmt: skip
        fill(command, partial(load_tree, bot.program.source) if files is None else files.copy, usable)
        _require_own_or_installed(bot.program.recipe.run, env, folder)
    env |= commands.run_env | dict(bot.program.env)
    command = Command(
        tuple(commands.run), str(folder), env, Allowance(settings.memory_mb), settings.isolation, readable
    )
    needed = [*seal.everything_in(folder), *(tool.path for tool in commands.tools)]
    return Built(command, sdk_stamp | seal.stamps(needed))


def require_toolchains(bot: BotSpec, allow_read: tuple[str, ...], sandboxed: bool) -> None:
    """Raise MissingToolchain for what can be known to be missing before a build."""
    if not bot.problem:
        tools = commands_for(bot.program.recipe, bot.program.args, 0).tools
        _require_programs(bot, runtime.environment(runtime.sdk_link(), tools, allow_read, sandboxed))


def _require_programs(bot: BotSpec, env: Mapping[str, str]) -> None:
    for command in (bot.program.recipe.build, bot.program.recipe.run):
        # An unknown word at the start of `run` may yet be a file of the bot's, or one that its build makes.
        if (program := _uninstalled_program(command, env)) and (
            command == bot.program.recipe.build or is_known(program)
        ):
            raise MissingToolchain(program)


def _build_key(bot: BotSpec, commands: Commands, settings: BuildSettings) -> str:
    tools = [(tool.path, os.stat(tool.path).st_mtime_ns) for tool in commands.tools]
    # What was built outside the sandbox, or with more to read, may hold what this build could not have seen.
    parts = (bot.program.source, commands.build, tools, settings.isolation is None, settings.allow_read)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _require_own_or_installed(command: str | None, env: Mapping[str, str], folder: Path) -> None:
    if program := _uninstalled_program(command, env):
        if os.path.lexists(folder / program):
            raise Unusable(f"Its command starts with `{program}`, one of its own files. Write `./{program}`.")
        raise MissingToolchain(program)


def _uninstalled_program(command: str | None, env: Mapping[str, str]) -> str | None:
    program = first_program(command or "")
    return program if program and not shutil.which(program, path=env["PATH"]) else None
