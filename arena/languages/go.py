"""Go, with or without a module."""

import posixpath
import re
from collections.abc import Mapping
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.bots.tree import Tree
from arena.languages.language import BINARY, Code, Language, Tools, as_path
from arena.languages.tool import HomeQuestion, ToolSpec

GO = ToolSpec(
    "go",
    install="Install Go: `apt install golang-go` or `brew install go`.",
    version_argument="version",
    home_question=HomeQuestion(("env", "GOROOT")),
)


class Go(Language):
    title = "Go"
    suffixes = (".go",)
    starts = re.compile(rb"\bfunc\s+main\s*\(")
    tools = (GO,)
    build_env: ClassVar[Mapping[str, str]] = {
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-buildvcs=false",
    }

    def sources(self, file: str, code: Code, tree: Tree) -> tuple[str, ...]:
        if "go.mod" in tree:  # A module is built by its package's folder.
            return ()
        return tuple(path for path in code if posixpath.dirname(path) == posixpath.dirname(file))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        targets = [as_path(source) for source in recipe.sources] or ["./" + posixpath.dirname(recipe.entry)]
        return [tools["go"].path, "build", "-o", BINARY, *targets]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [BINARY]


LANGUAGE = Go()
