"""From a bot to the command that starts it, by way of a build in the cache for each version of its source."""

import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.common.system.locks import locking
from arena.common.system.programs import can_start, find_program
from arena.common.text import quote
from arena.league.bots.cache import NEARLY_FULL, cache_folder, load_tree, too_large_for
from arena.league.bots.packages import Ecosystem
from arena.league.bots.spec import BotSpec, Program, Recipe, Unusable
from arena.league.bots.tree import Tree, first_clash
from arena.league.bots.tree_writer import write_tree
from arena.sandbox.command import Allowance, Command, Isolation
from arena.sandbox.scratch import size_of
from arena.submissions.building import runtime, seal
from arena.submissions.building.build_command import BUILD_ALLOWANCE, BuildFailed, compile_in_place
from arena.submissions.building.commands import Commands, commands_for, first_program, tools_of
from arena.submissions.dependencies.installing import installed
from arena.submissions.languages import kits
from arena.submissions.languages.language import BINARY
from arena.submissions.languages.native import Native, with_its_executable
from arena.submissions.languages.registry import LANGUAGES, PROJECTS
from arena.submissions.languages.survey import inside, is_within
from arena.submissions.languages.toolchains import MissingToolchain, is_known, require_interpreter

_BAD_NAMES = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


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
        _fill(command, lambda: _staged(own_files(), recipe, dict(packages).get("node")), usable)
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
    parts = (program.source, _staging_key(program.recipe), commands.build, surroundings)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _require_own_or_installed(command: str | None, env: Mapping[str, str], folder: Path) -> None:
    if program := _uninstalled_program(command, env):
        if os.path.lexists(folder / program):
            raise Unusable(f"Its command starts with `{program}`, one of its own files. Write `./{program}`.")
        raise MissingToolchain(program)


def _uninstalled_program(command: str | None, env: Mapping[str, str]) -> str | None:
    program = first_program(command or "")
    return program if program and not find_program(program, env["PATH"]) else None


class _OutOfRoom(Exception):
    pass


def _fill(command: Command, files: Callable[[], Tree], usable: Callable[[Path], bool]) -> None:
    """Unpack the files and run the command on them, unless its folder is `usable` as it is. Raises Unusable."""
    folder = Path(command.folder)
    try:
        with locking(folder.with_suffix(".lock")):
            if not usable(folder):
                _fill_with_room(command, files())
    except OSError as error:
        raise HostError(f"Cannot build in {folder.parent}: {error.strerror}. Free some space and run again.") from None


def _fill_with_room(command: Command, tree: Tree) -> None:
    """Another bot's build may be what fills the disk, so one that runs out of room gets a second try, alone."""
    room = Path(command.folder).with_name("room.lock")
    with locking(room, shared=True), suppress(_OutOfRoom):
        return _attempt(command, tree, alone=False)
    with locking(room):
        with suppress(_OutOfRoom):
            return _attempt(command, tree, alone=True)
        if (free := _free(command)) < NEARLY_FULL:
            raise HostError(f"The disk that holds {_tightest_disk(command)} is full. Free some space.")
        raise too_large_for("Its build", free)


def _attempt(command: Command, tree: Tree, alone: bool) -> None:
    folder = Path(command.folder)
    _discard(folder)
    if folder.exists():
        raise HostError(f"Another program is using {folder}, where a bot must be built again. Close it.")
    try:
        folder.mkdir()
        write_tree(tree, folder)
        printed = compile_in_place(command) if command.argv else ""
        # A script may pass over a write that failed, and a large build must leave room for the others.
        cramped = _free(command) < NEARLY_FULL and (not alone or size_of(command.folder, NEARLY_FULL) >= NEARLY_FULL)
        if cramped or _tells_of_no_room(printed, command):
            raise _OutOfRoom
        seal.seal(folder)
    except _OutOfRoom:
        _discard(folder)
        raise
    except Unusable as problem:
        was_full = _free(command) < NEARLY_FULL
        _discard(folder)
        if was_full or (isinstance(problem, BuildFailed) and _tells_of_no_room(problem.output, command)):
            raise _OutOfRoom from None
        raise
    except OSError as error:
        _discard(folder)
        if error.errno in _BAD_NAMES:
            raise Unusable(f"Its files cannot be unpacked: {error.strerror}. Use short, distinct names.") from None
        if error.errno in _NO_ROOM:
            raise _OutOfRoom from None
        raise


def _discard(folder: Path) -> None:
    seal.unseal(folder)
    remove_tree(folder)


def _tells_of_no_room(printed: str, command: Command) -> bool:
    """A compiler removes what it could not finish, which frees the disk again. A quota never shows in its figures."""
    if "quota exceeded" in printed.lower():
        return True
    return "no space left" in printed.lower() and _free(command) < 2 * BUILD_ALLOWANCE.scratch_mb * MB


def _tightest_disk(command: Command) -> str:
    disks = [str(Path(command.folder).parent)]
    if not (command.isolation and command.isolation.namespaces):
        disks.append(tempfile.gettempdir())
    return min(disks, key=lambda disk: shutil.disk_usage(disk).free)


def _free(command: Command) -> int:
    return shutil.disk_usage(_tightest_disk(command)).free


def _staged(tree: Tree, recipe: Recipe, node_packages: Path | None) -> Tree:
    """Return the files that a build starts from: the bot's own, and those that its recipe adds."""
    if recipe.with_kit:
        tree = kits.completed(tree, recipe.file, recipe.language)
    if node_packages:  # Node finds a module only by looking in the folders above a file.
        link = inside(recipe.folder, "node_modules")
        tree = {path: content for path, content in tree.items() if not is_within(path, link)}
        tree[link] = str(node_packages / "node_modules")
    if language := LANGUAGES.get(recipe.language):
        tree = language.files_to_build(recipe, language.as_built(tree), tools_of(recipe))
    if project := PROJECTS.get(recipe.project):
        tree = project.files_to_build(tree)
    if clash := first_clash(tree):
        raise Unusable(f"Its build needs the path {quote(clash)}, and one of its files is in the way. Rename that.")
    return tree


def _staging_key(recipe: Recipe) -> object:
    """All of a recipe that decides what is staged."""
    kit = kits.kit_tree(recipe.language) if recipe.with_kit else {}
    kit_hash = hashlib.sha256(msgspec.msgpack.encode(kit)).hexdigest()
    return recipe.language, recipe.project, recipe.folder, recipe.package, recipe.entry, kit_hash
