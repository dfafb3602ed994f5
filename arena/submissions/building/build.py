"""Build a bot in the cache, once for each version of its source, and return the command that starts it."""

import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree, walk_paths
from arena.common.system.locks import locking
from arena.common.system.programs import can_start, find_program
from arena.common.text import quote
from arena.league.bots.cache import MIN_FREE_BYTES, cache_folder, disk_space_error, load_tree
from arena.league.bots.packages import Ecosystem
from arena.league.bots.spec import BotSpec, Program, Recipe, UnusableBotError
from arena.league.bots.tree import Tree, find_path_conflict
from arena.league.bots.tree_writer import write_tree
from arena.sandbox.command import Allowance, Command, Isolation
from arena.sandbox.scratch import folder_size
from arena.sdk.builtin import WEIGHTS_FILE
from arena.submissions.building import runtime, seal
from arena.submissions.building.build_command import BUILD_ALLOWANCE, BuildFailedError, compile_in_place, make_runnable
from arena.submissions.building.commands import Commands, commands_for, first_program, tools_of
from arena.submissions.building.similar_builds import BuildFamily
from arena.submissions.dependencies.installation import ensure_installed
from arena.submissions.dependencies.node.node_modules import with_node_modules
from arena.submissions.languages.detection import recipe_with_kit
from arena.submissions.languages.kits import Kits, complete_with_kit, default_kits
from arena.submissions.languages.language import BINARY
from arena.submissions.languages.native import NativeLanguage, with_built_executable
from arena.submissions.languages.registry import BUILD_SYSTEMS, LANGUAGES
from arena.submissions.languages.toolchains import MissingToolchainError, is_known_tool, require_interpreter
from arena.submissions.needed_packages import requirement_folders

_BAD_NAME_ERRNOS = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)
_NO_SPACE_ERRNOS = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class BuildSettings:
    """These are the conditions under which bots are built and run."""

    isolation: Isolation | None
    memory_mb: int
    allow_read: tuple[str, ...] = ()
    kits: Kits = field(default_factory=default_kits)
    """A bot that is only a strategy file is completed with one of these kits."""


@dataclass(frozen=True)
class BuiltBot:
    """A built bot is ready to be started with `command`."""

    command: Command
    stamps: dict[str, seal.Stamp]
    """The stamps show later changes to the bot's files, and to the tools, the packages and the SDK that it uses."""
    recipe: Recipe
    """The recipe includes the details that are known only after the build."""

    @property
    def executable(self) -> str | None:
        """Return the path of the bot's executable, or None if its language does not compile to one."""
        if not isinstance(LANGUAGES.get(self.recipe.language), NativeLanguage):
            return None
        start = self.recipe.start or (BINARY,)
        return os.path.normpath(os.path.join(self.command.folder, self.recipe.folder, *start))

    def is_untouched(self) -> bool:
        if self.command.isolation is None:  # Without a sandbox, a bot may change its own files.
            return os.path.isdir(self.command.folder)
        return seal.stamps(self.stamps) == self.stamps


def build(
    bot: BotSpec, settings: BuildSettings, usable: Callable[[Path], bool] = seal.is_intact, files: Tree | None = None
) -> BuiltBot:
    """Build a bot, or reuse an earlier build if `usable` accepts its folder.

    The bot's files come from the cache unless `files` is given. Raise UnusableBotError if the bot cannot be built, or
    MissingToolchainError if the host lacks a tool.
    """
    if bot.problem:
        raise UnusableBotError(bot.problem, bot.blame)
    program = bot.program
    recipe = _with_sources_of_kit(program.recipe, program.source, settings.kits)
    commands = commands_for(recipe, program.args, settings.memory_mb)
    _require_namespaces(recipe, settings.isolation)
    sdk = runtime.sdk_link()
    sdk_stamp = seal.stamps([sdk])  # Stamp the link first, so that its removal during the build is noticed.
    packages = _installed_packages(program, settings)
    package_folders = [str(folder) for _, folder in packages]
    python_packages = [str(folder) for ecosystem, folder in packages if ecosystem == "python"]
    env = runtime.environment(sdk, commands.tools, settings.allow_read, settings.isolation is not None, python_packages)
    _require_programs(recipe, env)
    env |= {name: os.pathsep.join([*bot_folders, env[name]]) for name, bot_folders in commands.search_paths.items()}
    readable = runtime.readable_paths(sdk, commands.tools, [*settings.allow_read, *package_folders])
    source = program.source
    if program.weights:
        files = {WEIGHTS_FILE: program.weights.data}
        source = hashlib.sha256(program.weights.data).hexdigest()
    if recipe.language == "builtin" and files is None:
        folder = cache_folder("empty")
    else:
        conditions = _build_conditions(recipe, commands, settings, package_folders)
        folder = cache_folder("builds") / hashlib.sha256(f"{source}{conditions}".encode()).hexdigest()[:24]
        build_env = env | commands.build_env | runtime.go_isolation_env(folder)
        command = Command(
            tuple(commands.build), str(folder), build_env, BUILD_ALLOWANCE, settings.isolation, readable,
            writes_folder=True,
        )  # fmt: skip
        load_files = partial(load_tree, program.source) if files is None else files.copy
        is_native = isinstance(LANGUAGES.get(recipe.language), NativeLanguage)
        # One of arena's samples must really be compiled, because it tests the host.
        may_copy = files is None and settings.isolation is not None and bool(commands.build) and is_native
        _build_if_needed(
            _BuildTask(command, conditions if may_copy else None),
            lambda: _staged_files(load_files(), recipe, settings.kits, dict(packages).get("node")),
            usable,
        )
        _require_own_or_installed(recipe.run, env, folder)
        if recipe.project and not recipe.is_settled:
            recipe = _recipe_after_build(recipe, folder)
            commands = commands_for(recipe, program.args, settings.memory_mb)
    env |= commands.run_env | dict(program.env)
    allowance = Allowance(settings.memory_mb)
    command = Command(
        tuple(commands.run), str(folder), env, allowance, settings.isolation, readable, language=recipe.language
    )
    require_interpreter(command)
    _require_startable_program(recipe, folder)
    needed_paths = [*walk_paths(folder), *(tool.path for tool in commands.tools), *package_folders]
    return BuiltBot(command, sdk_stamp | seal.stamps(needed_paths), recipe)


def require_toolchains(bot: BotSpec, allow_read: tuple[str, ...], sandboxed: bool) -> None:
    """Raise MissingToolchainError or UnusableBotError for anything that is known to be missing before a build."""
    if not bot.problem:
        tools = commands_for(bot.program.recipe, bot.program.args, 0).tools
        _require_programs(bot.program.recipe, runtime.environment(runtime.sdk_link(), tools, allow_read, sandboxed))


def _installed_packages(program: Program, settings: BuildSettings) -> list[tuple[Ecosystem, Path]]:
    environments = program.environments or ()
    if settings.isolation is None and any(environment.own for environment in environments):
        raise UnusableBotError(
            "It has packages that it chose itself, and those are started only in the sandbox.", "host"
        )
    return [(environment.ecosystem, ensure_installed(environment)) for environment in environments]


def _recipe_after_build(recipe: Recipe, folder: Path) -> Recipe:
    if language := LANGUAGES.get(recipe.language):
        return BUILD_SYSTEMS[recipe.project].after_build(recipe, language, folder)
    return with_built_executable(recipe, folder)


def _require_startable_program(recipe: Recipe, folder: Path) -> None:
    """Raise UnusableBotError if this system cannot start the executable that a stored recipe names.

    A results folder may come from another system, where the build produced a different file.
    """
    program = recipe.start[0] if recipe.is_settled and recipe.start else ""
    is_compiled = recipe.language == "custom" or isinstance(LANGUAGES.get(recipe.language), NativeLanguage)
    if is_compiled and program.startswith("./") and not can_start(folder / recipe.folder / program):
        raise UnusableBotError(
            f"It was entered with the command `{program}`, which this system cannot run. Continue on the computer "
            "where it was entered.",
            "host",
        )


def _require_namespaces(recipe: Recipe, isolation: Isolation | None) -> None:
    if recipe.project and BUILD_SYSTEMS[recipe.project].needs_namespaces and isolation and not isolation.namespaces:
        raise UnusableBotError(
            "This host has no namespaces, which that build needs. `arena doctor` has the fix.", "host"
        )


def _require_programs(recipe: Recipe, env: Mapping[str, str]) -> None:
    for program in recipe.calls:
        if not find_program(program, env["PATH"]):
            raise MissingToolchainError(program)
    for command in (recipe.build, recipe.run):
        # An unknown word at the start of `run` may still be one of the bot's files, or a file that its build makes.
        word = _uninstalled_program(command, env)
        if word and (command == recipe.build or is_known_tool(word)):
            raise MissingToolchainError(word)


def _build_conditions(recipe: Recipe, commands: Commands, settings: BuildSettings, packages: Sequence[str]) -> str:
    """Return a text that changes with everything that a build depends on, apart from the bot's files."""
    tools = [(tool.path, os.stat(tool.path).st_mtime_ns) for tool in commands.tools]
    # A build outside the sandbox, or with more readable folders, may contain data that this build must not see.
    host_inputs = tools, settings.isolation is None, settings.allow_read, packages
    return repr((_staging_key(recipe, settings.kits), commands.build, host_inputs))


def _require_own_or_installed(command: str | None, env: Mapping[str, str], folder: Path) -> None:
    if program := _uninstalled_program(command, env):
        if os.path.lexists(folder / program):
            raise UnusableBotError(f"Its command starts with `{program}`, one of its own files. Write `./{program}`.")
        raise MissingToolchainError(program)


def _uninstalled_program(command: str | None, env: Mapping[str, str]) -> str | None:
    program = first_program(command or "")
    return program if program and not find_program(program, env["PATH"]) else None


class _OutOfDiskSpace(Exception):
    """This signals that a build attempt ran out of disk space."""


@dataclass(frozen=True)
class _BuildTask:
    command: Command
    family_conditions: str | None
    """These are the build's conditions. They are None if it may not be copied from the build of a similar bot."""


def _build_if_needed(task: _BuildTask, load_files: Callable[[], Tree], usable: Callable[[Path], bool]) -> None:
    """Write the files into the command's folder and run the command there, unless the folder is already `usable`.

    Raise UnusableBotError if the build fails.
    """
    folder = Path(task.command.folder)
    try:
        with locking(folder.with_suffix(".lock")):
            if not usable(folder):
                _build_with_retry(task, load_files())
    except OSError as error:
        raise HostError(f"Cannot build in {folder.parent}: {error.strerror}. Free some space and run again.") from None


def _build_with_retry(task: _BuildTask, tree: Tree) -> None:
    """Build, and try once more alone if the disk fills up, because another bot's build may be the cause."""
    command = task.command
    space_lock = Path(command.folder).with_name("room.lock")
    with locking(space_lock, shared=True), suppress(_OutOfDiskSpace):
        return _attempt_build(task, tree, alone=False)
    with locking(space_lock):
        with suppress(_OutOfDiskSpace):
            return _attempt_build(task, tree, alone=True)
        if (free := _free_bytes(command)) < MIN_FREE_BYTES:
            raise HostError(f"The disk that holds {_fullest_disk(command)} is full. Free some space.")
        raise disk_space_error("Its build", free)


def _attempt_build(task: _BuildTask, tree: Tree, alone: bool) -> None:
    command = task.command
    folder = Path(command.folder)
    _discard_build(folder)
    if folder.exists():
        raise HostError(f"Another program is using {folder}, where a bot must be built again. Close it.")
    try:
        output = _compile_or_copy(task, tree)
        if command.argv:
            make_runnable(command)
        # A script may ignore a failed write, and a large build must leave space for the other builds.
        low_space = _free_bytes(command) < MIN_FREE_BYTES and (
            not alone or folder_size(command.folder, MIN_FREE_BYTES) >= MIN_FREE_BYTES
        )
        if low_space or _reports_full_disk(output, command):
            raise _OutOfDiskSpace
        seal.seal(folder)
    except _OutOfDiskSpace:
        _discard_build(folder)
        raise
    except UnusableBotError as unusable:
        was_full = _free_bytes(command) < MIN_FREE_BYTES
        _discard_build(folder)
        if was_full or (isinstance(unusable, BuildFailedError) and _reports_full_disk(unusable.output, command)):
            raise _OutOfDiskSpace from None
        raise
    except OSError as error:
        _discard_build(folder)
        if error.errno in _BAD_NAME_ERRNOS:
            raise UnusableBotError(
                f"Its files cannot be unpacked: {error.strerror}. Use short, distinct names."
            ) from None
        if error.errno in _NO_SPACE_ERRNOS:
            raise _OutOfDiskSpace from None
        raise


def _compile_or_copy(task: _BuildTask, tree: Tree) -> str:
    """Write the files into the build's folder, and add what its command makes of them. Return the command's output."""
    folder = Path(task.command.folder)
    family = BuildFamily(task.family_conditions, tree, folder) if task.family_conditions else None
    if family and (record := family.find_earlier_build()):
        folder.mkdir()
        write_tree(tree, folder)
        if family.copy(record):
            return ""
        remove_tree(folder)
    folder.mkdir()
    write_tree(tree, folder)
    if family:
        return family.build(partial(compile_in_place, task.command))
    return compile_in_place(task.command) if task.command.argv else ""


def _discard_build(folder: Path) -> None:
    seal.unseal(folder)
    remove_tree(folder)


def _reports_full_disk(output: str, command: Command) -> bool:
    """Return whether the build's output says that it ran out of disk space.

    The free space alone does not show this. A compiler removes its unfinished files, which frees the disk again, and a
    quota never shows in the free space.
    """
    if "quota exceeded" in output.lower():
        return True
    return "no space left" in output.lower() and _free_bytes(command) < 2 * BUILD_ALLOWANCE.scratch_mb * MB


def _fullest_disk(command: Command) -> str:
    disks = [str(Path(command.folder).parent)]
    if not (command.isolation and command.isolation.namespaces):
        disks.append(tempfile.gettempdir())
    return min(disks, key=lambda disk: shutil.disk_usage(disk).free)


def _free_bytes(command: Command) -> int:
    return shutil.disk_usage(_fullest_disk(command)).free


def _with_sources_of_kit(recipe: Recipe, source: str, kits: Kits) -> Recipe:
    """Return a lone strategy's recipe with the source files of this game's kit. Other recipes stay as they are.

    Recipes are made without knowing the game, and are stored for later releases, whose kits may have other files.
    """
    if not (recipe.with_kit and recipe.sources):
        return recipe
    return replace(recipe, sources=recipe_with_kit(recipe.file, load_tree(source), kits).sources)


def _staged_files(tree: Tree, recipe: Recipe, kits: Kits, node_packages: Path | None) -> Tree:
    """Return the files that a build starts from: the bot's own, and those that its recipe adds."""
    if recipe.with_kit:
        tree = complete_with_kit(tree, recipe.file, recipe.language, kits)
    if "node" in (folders := requirement_folders(tree, recipe)):
        tree = with_node_modules(tree, recipe.folder, folders["node"], node_packages)
    if language := LANGUAGES.get(recipe.language):
        tree = language.files_to_build(recipe, language.with_embedded_sources(tree), tools_of(recipe))
    if project := BUILD_SYSTEMS.get(recipe.project):
        tree = project.files_to_build(tree)
    if clash := find_path_conflict(tree):
        raise UnusableBotError(
            f"Its build needs the path {quote(clash)}, but one of its files has that name. Rename the file."
        )
    return tree


def _staging_key(recipe: Recipe, kits: Kits) -> object:
    """Return every part of a recipe that decides which files a build starts from."""
    kit = kits.tree(recipe.language) if recipe.with_kit else {}
    kit_hash = hashlib.sha256(msgspec.msgpack.encode(kit)).hexdigest()
    return recipe.language, recipe.project, recipe.folder, recipe.package, recipe.entry, kit_hash
