"""Define the base classes for languages and for build systems, and the helpers that they share."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.league.bots.packages import Ecosystem
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.survey import Code, FileRole, Survey, Uses, nodes_leading_to
from arena.submissions.languages.tool import Tool, ToolSpec
from arena.submissions.paths import nearest_file

BINARY = "./arena-bot.bin"
BUILD_FOLDER = "arena-build"
"""This is not `build`, because a folder of that name may have come from the author's machine."""
READY_PATTERN = re.compile(rb"\bready\b", re.IGNORECASE)
"""Every bot must send "ready", so this word is a sign that code speaks the protocol."""

Tools = Mapping[str, Tool]
"""This maps the name of each of a language's tools to the tool as it was found on this host."""

# The quantifiers are possessive, or the regex would keep a backtracking point for each character of a string.
_STRING_OR_COMMENT = re.compile(
    rb"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`\n]*+`?)|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)


class BuildSystem(ABC):
    """A build system is a tool that an author may have used, such as Make or Cargo.

    The bot's language starts the program that it builds. A recipe's `project` field holds its `key`.
    """

    key: ClassVar[str]
    calls: ClassVar[tuple[str, ...]] = ()
    """The build needs these programs on the host, in addition to the language's tools."""
    build_env: ClassVar[Mapping[str, str]] = {}
    needs_namespaces: ClassVar[bool] = False

    def declared_entry_points(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        """Return the candidates that the build files name as the program to start."""
        return ()

    @abstractmethod
    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        """Return a recipe that is based on the language's default one, or None if the bot does not use this system."""

    def files_to_build(self, tree: Tree) -> Tree:
        return tree

    @abstractmethod
    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]: ...

    def after_build(self, recipe: Recipe, language: "Language", folder: Path) -> Recipe:
        """Return the recipe with its `start` set from the files that the build produced, or raise UnusableBotError."""
        return recipe


class Language(ABC):
    """A language says how to detect, build and start the bots that are written in it."""

    title: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    header_suffixes: ClassVar[tuple[str, ...]] = ()
    excluded_paths: ClassVar[re.Pattern[str] | None] = None
    """This matches the path of a file that is generated or belongs to a third party."""
    main_pattern: ClassVar[re.Pattern[bytes]]
    """This matches the code of a file that can start a program."""
    interpreted: ClassVar[bool] = False
    follows_calls: ClassVar[bool] = False
    """This is true if `find_roles` can distinguish starting another file's bot from only using its functions."""
    build_systems: ClassVar[tuple[BuildSystem, ...]] = ()
    """The build systems are tried in this order. The language's default build is tried last."""
    built_with: ClassVar[str] = ""
    packages_from: ClassVar[Ecosystem | None] = None
    tools: ClassVar[tuple[ToolSpec, ...]] = ()
    """The language needs these tools in addition to arena's Python. Its compiler or runtime is listed first."""
    build_env: ClassVar[Mapping[str, str]] = {}
    """These variables are set for this language's builds, and for any other build that may call its tools."""

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    # These methods detect a bot.

    def with_embedded_sources(self, tree: Tree) -> Tree:
        """Return the tree with the source files added that are embedded in other files, such as notebooks."""
        return tree

    def filter_own_files(self, paths: list[str], tree: Tree) -> list[str]:
        """Return the paths of the files that the author wrote."""
        return [path for path in paths if not (self.excluded_paths and self.excluded_paths.search(path))]

    def prepare_code(self, code: Code) -> Code:
        """Return the code as `find_uses` and `find_roles` receive it. By default, this removes the comments."""
        return {path: _STRING_OR_COMMENT.sub(lambda match: match[1] or b" ", data) for path, data in code.items()}

    @abstractmethod
    def find_uses(self, code: Code, survey: Survey) -> Uses:
        """Return for each file the files that it imports, includes or names."""

    def find_roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, FileRole]:
        """Return for each file whether it is a library, starts a program, or starts a bot."""
        programs = {path for path, data in code.items() if self.main_pattern.search(data)}
        with_ready = {path for path, data in code.items() if READY_PATTERN.search(data)}
        protocol_users = nodes_leading_to(with_ready, uses)
        # A linker can find a library that speaks the protocol without any import, so any program may use it.
        may_link_protocol = bool(with_ready - programs) and not self.interpreted
        roles = {}
        for path in code:
            if path not in programs:
                roles[path] = FileRole.LIBRARY
            elif path in protocol_users:
                roles[path] = FileRole.BOT
            elif may_link_protocol:
                roles[path] = FileRole.PERHAPS_BOT
            else:
                roles[path] = FileRole.PROGRAM
        return roles

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        """Return the language's default recipe, which uses no build system.

        `base` names the entry point. `code` is the bot's code in this language, without other versions of the bot.
        """
        return base

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        return survey.files_used_by(recipe.file)

    # These methods build a bot.

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        return tree

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return []

    def after_custom_build(self, recipe: Recipe, folder: Path) -> Recipe:
        """Return the recipe with the program to start, found in the output of the author's build.

        Raise UnusableBotError if there is no such program.
        """
        return recipe

    # These methods start a bot.

    @abstractmethod
    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]: ...

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        """Return for each environment variable the bot's own folders, which come before the host's."""
        return {}

    def runtime_env(self, tools: Tools) -> dict[str, str]:
        """Return the environment variables that the runtime needs in the sandbox, both to build and to play."""
        return {}

    def memory_env(self, memory_mb: int) -> dict[str, str]:
        """Return the environment variables that limit a bot's memory, if no command-line option does that."""
        return {}

    def custom_command_env(self, memory_mb: int) -> dict[str, str]:
        """Return environment variables for every bot with custom commands, which may start this runtime in any way."""
        return {}


def uses_by_name(code: Code, definitions: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """Return for each file the files that define the names in it, for a language that needs no imports.

    `definitions` maps each name to the files that define it.
    """
    uses = {}
    for path, data in code.items():
        names = definitions.keys() & re.findall(r"\w+", data.decode(errors="replace"))
        uses[path] = {nearest_file(definitions[name], path) for name in names if path not in definitions[name][:20]}
    return uses


def find_definitions(code: Code, pattern: re.Pattern[bytes]) -> dict[str, list[str]]:
    """Map each name that the pattern's group captures to the files in which it is captured."""
    definitions = defaultdict(list)
    for path, data in code.items():
        for name in set(pattern.findall(data)):
            definitions[name.decode(errors="replace")].append(path)
    return dict(definitions)


def with_build_system(default: Recipe, system: BuildSystem, folder: str, built_with: str) -> Recipe:
    """Return a copy of the default recipe that is built by this build system in this folder."""
    return replace(default, project=system.key, calls=system.calls, folder=folder, sources=(), built_with=built_with)


def heap_mb(memory_mb: int) -> int:
    """Return the largest garbage-collected heap, in MB, that leaves enough memory for the runtime itself."""
    return max(memory_mb // 4, min(memory_mb - 64, memory_mb * 4 // 5))


def as_path_argument(name: str) -> str:
    """Prefix a file name with `./` if a program could mistake it for an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name
