"""From a bot to the command that starts it, by way of a build in the cache for each version of its source."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.common.system.programs import can_start, find_program
from arena.league.bots.cache import cache_folder, load_tree
from arena.league.bots.packages import Ecosystem
from arena.league.bots.spec import BotSpec, Program, Recipe, Unusable
from arena.league.bots.tree import Tree
from arena.sandbox.command import Allowance, Command, Isolation
from arena.submissions.building import runtime, seal
from arena.submissions.building.build_command import BUILD_ALLOWANCE
from arena.submissions.building.build_folder import fill
from arena.submissions.building.commands import Commands, commands_for, first_program
from arena.submissions.building.staging import staged, staging_key
from arena.submissions.dependencies.installing import installed
from arena.submissions.languages.language import BINARY
from arena.submissions.languages.native import Native, with_its_executable
from arena.submissions.languages.registry import LANGUAGES, PROJECTS
from arena.submissions.languages.toolchains import MissingToolchain, is_known, require_interpreter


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
    """Of its files, and of the tools, the packages and the SDK that it runs with."""
    recipe: Recipe
    """With what only the build could tell."""

    @property
    def executable(self) -> str | None:
        """Of a bot that is compiled to one."""
        if not isinstance(LANGUAGES.get(self.recipe.language), Native):
            return None
        return os.path.normpath(os.path.join(self.command.folder, self.recipe.folder, *self.recipe.start or [BINARY]))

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
    program, recipe = bot.program, bot.program.recipe
    commands = commands_for(recipe, program.args, settings.memory_mb)
    _require_namespaces(recipe, settings.isolation)
    sdk = runtime.sdk_link()
    sdk_stamp = seal.stamps([sdk])  # Now, so that it shows if the link is removed during the build.
    packages = _installed_packages(program, settings)
    shown = [str(folder) for _, folder in packages]
    python_packages = [str(folder) for ecosystem, folder in packages if ecosystem == "python"]
    env = runtime.environment(sdk, commands.tools, settings.allow_read, settings.isolation is not None, python_packages)
    _require_programs(recipe, env)
    env |= {name: os.pathsep.join([*own, env[name]]) for name, own in commands.search_paths.items()}
    readable = runtime.readable_paths(sdk, commands.tools, [*settings.allow_read, *shown])
    if recipe.language == "builtin":
        folder = cache_folder("empty")
    else:
        folder = cache_folder("builds") / _build_key(program, commands, settings, shown)
        build_env = env | commands.build_env | runtime.ignoring_projects_above(folder)
        command = Command(
            tuple(commands.build), str(folder), build_env, BUILD_ALLOWANCE, settings.isolation, readable,
            writes_folder=True,
        )  # fmt: skip
        own_files = partial(load_tree, program.source) if files is None else files.copy
        fill(command, lambda: staged(own_files(), recipe, dict(packages).get("node")), usable)
        _require_own_or_installed(recipe.run, env, folder)
        if recipe.project and not recipe.is_settled:
            recipe = _after_build(recipe, folder)
            commands = commands_for(recipe, program.args, settings.memory_mb)
    env |= commands.run_env | dict(program.env)
    command = Command(
        tuple(commands.run), str(folder), env, Allowance(settings.memory_mb), settings.isolation, readable
    )
    require_interpreter(command)
    _require_its_program(recipe, folder)
    needed = [*seal.everything_in(folder), *(tool.path for tool in commands.tools), *shown]
    return Built(command, sdk_stamp | seal.stamps(needed), recipe)


def require_toolchains(bot: BotSpec, allow_read: tuple[str, ...], sandboxed: bool) -> None:
    """Raise MissingToolchain, or Unusable, for what can be known to be missing before a build."""
    if not bot.problem:
        tools = commands_for(bot.program.recipe, bot.program.args, 0).tools
        _require_programs(bot.program.recipe, runtime.environment(runtime.sdk_link(), tools, allow_read, sandboxed))


def _installed_packages(program: Program, settings: BuildSettings) -> list[tuple[Ecosystem, Path]]:
    environments = program.environments or ()
    if settings.isolation is None and any(environment.own for environment in environments):
        raise Unusable("It has packages that it chose itself, and those are started only in the sandbox.", "host")
    return [(environment.ecosystem, installed(environment)) for environment in environments]


def _after_build(recipe: Recipe, folder: Path) -> Recipe:
    if language := LANGUAGES.get(recipe.language):
        return PROJECTS[recipe.project].after_build(recipe, language, folder)
    return with_its_executable(recipe, folder)


def _require_its_program(recipe: Recipe, folder: Path) -> None:
    """A results folder may have come from another system, where its build made something else."""
    program = recipe.start[0] if recipe.is_settled and recipe.start else ""
    is_compiled = recipe.language == "custom" or isinstance(LANGUAGES.get(recipe.language), Native)
    if is_compiled and program.startswith("./") and not can_start(folder / recipe.folder / program):
        raise Unusable(f"It was admitted as `{program}`, which this system cannot start. Go on where it was.", "host")


def _require_namespaces(recipe: Recipe, isolation: Isolation | None) -> None:
    if recipe.project and PROJECTS[recipe.project].needs_namespaces and isolation and not isolation.namespaces:
        raise Unusable("This host has no namespaces, which that build needs. `arena doctor` has the fix.", "host")


def _require_programs(recipe: Recipe, env: Mapping[str, str]) -> None:
    for program in recipe.calls:
        if not find_program(program, env["PATH"]):
            raise MissingToolchain(program)
    for command in (recipe.build, recipe.run):
        # An unknown word at the start of `run` may yet be a file of the bot's, or one that its build makes.
        if (word := _uninstalled_program(command, env)) and (command == recipe.build or is_known(word)):
            raise MissingToolchain(word)


def _build_key(program: Program, commands: Commands, settings: BuildSettings, packages: Sequence[str]) -> str:
    tools = [(tool.path, os.stat(tool.path).st_mtime_ns) for tool in commands.tools]
    # What was built outside the sandbox, or with more to read, may hold what this build could not have seen.
    surroundings = tools, settings.isolation is None, settings.allow_read, packages
    parts = (program.source, staging_key(program.recipe), commands.build, surroundings)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _require_own_or_installed(command: str | None, env: Mapping[str, str], folder: Path) -> None:
    if program := _uninstalled_program(command, env):
        if os.path.lexists(folder / program):
            raise Unusable(f"Its command starts with `{program}`, one of its own files. Write `./{program}`.")
        raise MissingToolchain(program)


def _uninstalled_program(command: str | None, env: Mapping[str, str]) -> str | None:
    program = first_program(command or "")
    return program if program and not find_program(program, env["PATH"]) else None
