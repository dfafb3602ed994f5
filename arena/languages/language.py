"""What each language declares."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.bots.tree import Tree
from arena.languages.tool import Tool, ToolSpec

BINARY = "./arena-bot.bin"

Code = Mapping[str, bytes]
"""Source files by their paths."""
Tools = Mapping[str, Tool]
"""A language's `tools` as this host has them, by name."""


class Language(ABC):
    title: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    starts: ClassVar[re.Pattern[bytes]]
    """Found in a file that can start the program."""
    interpreted: ClassVar[bool] = False
    tools: ClassVar[tuple[ToolSpec, ...]] = ()
    """What it needs beyond the Python that arena runs on. Its own compiler or runtime comes first."""
    build_env: ClassVar[Mapping[str, str]] = {}
    """For its own builds and for every explicit `build`, which may call its tools."""

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    def entry(self, file: str, source: bytes) -> str:
        """What to start, given the file that starts the program."""
        return file

    def sources(self, file: str, code: Code, tree: Tree) -> tuple[str, ...]:
        """What to give the compiler. `code` is the part of the tree that is the bot's own, and in this language."""
        return ()

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return []

    @abstractmethod
    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]: ...

    def explicit_run_env(self, memory_mb: int) -> dict[str, str]:
        """For every bot with explicit commands, which may start this language's runtime by any route."""
        return {}


def as_path(name: str) -> str:
    """So that no file name reads as an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name
