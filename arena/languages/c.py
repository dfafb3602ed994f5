"""C."""

import posixpath
import re
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.bots.tree import Tree
from arena.languages.language import BINARY, Code, Language, Tools, as_path
from arena.languages.tool import ToolSpec

CC = ToolSpec(
    "cc",
    install="Install a C compiler: `apt install gcc` or `xcode-select --install`.",
    other_names=("gcc", "clang"),
    comes_with=("gcc",),
)


class C(Language):
    title = "C"
    suffixes: ClassVar[tuple[str, ...]] = (".c",)
    starts = re.compile(rb"\bmain\s*\(")
    tools = (CC,)
    options: ClassVar[tuple[str, ...]] = ("-O2",)

    def sources(self, file: str, code: Code, tree: Tree) -> tuple[str, ...]:
        """The entry file, and the others that neither have a `main` of their own nor are included whole."""
        never_included = {posixpath.basename(path) for path in code}
        for data in code.values():
            for include in re.finditer(rb'#[ \t]*include[ \t]*"([^"\n]{1,255})"', data):
                never_included.discard(include[1].rpartition(b"/")[2].decode(errors="replace"))
        others = [
            path
            for path, data in code.items()
            if path != file
            and posixpath.basename(path) in never_included
            and not re.search(rb"\bint\s+main\s*\(", data)
        ]
        return (file, *others)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        [compiler] = tools.values()
        sources = map(as_path, recipe.sources)
        return [compiler.path, *self.options, "-I.", "-Iinclude", "-o", BINARY, *sources, "-lm", "-pthread"]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [BINARY]


LANGUAGE = C()
