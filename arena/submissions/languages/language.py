"""What each language declares, and each build system."""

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
from arena.submissions.languages.survey import Code, Role, Survey, Uses, leading_to, nearest
from arena.submissions.languages.tool import Tool, ToolSpec

BINARY = "./arena-bot.bin"
BUILD_FOLDER = "arena-build"
"""Not `build`, which may have come from the author's machine."""
READY = re.compile(rb"\bready\b", re.IGNORECASE)
"""Every bot has to say it."""

Tools = Mapping[str, Tool]
"""A language's `tools` as this host has them, by name."""

# Possessive, or the regex would keep a place to go back to for each character of a string.
_STRING_OR_COMMENT = re.compile(
    rb"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`\n]*+`?)|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)


class Project(ABC):
    """A build system that an author may have used. Its language starts what it makes."""

    key: ClassVar[str]
    calls: ClassVar[tuple[str, ...]] = ()
    """What its build needs of the host, beyond the language's tools."""
    build_env: ClassVar[Mapping[str, str]] = {}
    needs_namespaces: ClassVar[bool] = False

    def named_programs(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        """Those of these files that its settings name as the one to start."""
        return ()

    @abstractmethod
    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        """Given the language's own recipe. None if the bot is no such project."""

    def files_to_build(self, tree: Tree) -> Tree:
        return tree

    @abstractmethod
    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]: ...

    def after_build(self, recipe: Recipe, language: "Language", folder: Path) -> Recipe:
        """With its `start`, now that the folder shows what was made. Raises Unusable."""
        return recipe


class Language(ABC):
    title: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    header_suffixes: ClassVar[tuple[str, ...]] = ()
    not_its_own: ClassVar[re.Pattern[str] | None] = None
    """Found in the path of a file that is another's, or generated."""
    starts: ClassVar[re.Pattern[bytes]]
    """Found in a file that can start a program."""
    interpreted: ClassVar[bool] = False
    follows_calls: ClassVar[bool] = False
    """Whether `roles` can tell a file that starts another's bot from one that only borrows from it."""
    projects: ClassVar[tuple[Project, ...]] = ()
    """In the order that they are tried. The language's own build comes last."""
    built_with: ClassVar[str] = ""
    packages_from: ClassVar[Ecosystem | None] = None
    tools: ClassVar[tuple[ToolSpec, ...]] = ()
    """What it needs beyond the Python that arena runs on. Its own compiler or runtime comes first."""
    build_env: ClassVar[Mapping[str, str]] = {}
    """For its own builds and for every other, which may call its tools."""

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    # Detection.

    def as_built(self, tree: Tree) -> Tree:
        """With the source files that lie hidden in others."""
        return tree

    def own_files(self, paths: list[str], tree: Tree) -> list[str]:
        return [path for path in paths if not (self.not_its_own and self.not_its_own.search(path))]

    def readable(self, code: Code) -> Code:
        """The files as `uses` and `roles` get them."""
        return {path: _STRING_OR_COMMENT.sub(lambda match: match[1] or b" ", data) for path, data in code.items()}

    @abstractmethod
    def uses(self, code: Code, survey: Survey) -> Uses: ...

    def roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, Role]:
        programs = {path for path, data in code.items() if self.starts.search(data)}
        say_ready = {path for path, data in code.items() if READY.search(data)}
        speak = leading_to(say_ready, uses)
        # A linker needs no import to find that library.
        silent = Role.PERHAPS_BOT if say_ready - programs and not self.interpreted else Role.PROGRAM
        return {path: Role.LIBRARY if path not in programs else Role.BOT if path in speak else silent for path in code}

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        """`bare` names the file that starts it. `own` is its code in this language, without its other versions."""
        return bare

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        return survey.used_by(recipe.file)

    # Building.

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        return tree

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return []

    def after_own_build(self, recipe: Recipe, folder: Path) -> Recipe:
        """Find what to start among what the author's build made. Raises Unusable."""
        return recipe

    # Starting.

    @abstractmethod
    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]: ...

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        """By variable: the bot's own folders that go before the host's."""
        return {}

    def runtime_env(self, tools: Tools) -> dict[str, str]:
        """What its runtime needs in the sandbox, to build and to play."""
        return {}

    def memory_env(self, memory_mb: int) -> dict[str, str]:
        """What keeps its own bots within their memory, if no option does."""
        return {}

    def explicit_run_env(self, memory_mb: int) -> dict[str, str]:
        """For every bot with explicit commands, which may start this language's runtime by any route."""
        return {}


def uses_by_name(code: Code, homes: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """For a language in which a file uses another by naming what that defines. `homes` has who defines each name."""
    uses = {}
    for path, data in code.items():
        names = homes.keys() & re.findall(r"\w+", data.decode(errors="replace"))
        uses[path] = {nearest(homes[name], path) for name in names if path not in homes[name][:20]}
    return uses


def homes_of(code: Code, definition: re.Pattern[bytes]) -> dict[str, list[str]]:
    """By each name that the pattern's group finds: the files in which it does."""
    homes = defaultdict(list)
    for path, data in code.items():
        for name in set(definition.findall(data)):
            homes[name.decode(errors="replace")].append(path)
    return dict(homes)


def as_project(plain: Recipe, project: Project, folder: str, built_with: str) -> Recipe:
    return replace(plain, project=project.key, calls=project.calls, folder=folder, sources=(), built_with=built_with)


def heap_mb(memory_mb: int) -> int:
    """What a garbage-collected heap may take, so that its runtime still fits."""
    return max(memory_mb // 4, min(memory_mb - 64, memory_mb * 4 // 5))


def as_path(name: str) -> str:
    """So that no file name reads as an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name
