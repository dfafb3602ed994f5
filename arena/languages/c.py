"""C."""

import posixpath
import re
from dataclasses import replace
from typing import ClassVar

from arena.bots.spec import Recipe
from arena.languages.language import BINARY, Tools, as_path, homes_of, uses_by_name
from arena.languages.make import OWN_BUILDS
from arena.languages.native import Native
from arena.languages.survey import Code, Survey, Uses, grouped, nearest, stem_of, suffix_of
from arena.languages.tool import ToolSpec

CC = ToolSpec(
    "cc",
    install="Install a C compiler: `apt install gcc` or `xcode-select --install`.",
    other_names=("gcc", "clang"),
    comes_with=("gcc",),
)

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]{1,255})[">]')
# One that other files can call: its definition starts in the first column, and not with `static`.
_FUNCTION = re.compile(
    rb"^(?!static\b)(?:[\w:<>,*&]{1,100}+[ \t*&]++){0,6}(?:\w{1,100}+::){0,4}"
    rb"(\w{1,100}+)\s*+\([^;{}]{0,500}\)[^;{}()]{0,50}+\{",
    re.MULTILINE,
)


class C(Native):
    title = "C"
    suffixes: ClassVar[tuple[str, ...]] = (".c",)
    header_suffixes = (".h", ".hpp", ".hh", ".hxx")
    starts = re.compile(rb"\bmain\s*\(")
    projects = OWN_BUILDS
    built_with = "`cc -O2 -g`"
    tools = (CC,)
    options: ClassVar[tuple[str, ...]] = ("-O2", "-g")

    def uses(self, code: Code, survey: Survey) -> Uses:
        """What a file includes, and the libraries whose functions it names. A header uses the one of its name."""
        by_name = grouped(code, posixpath.basename)
        sources = {path: data for path, data in code.items() if suffix_of(path) in self.suffixes}
        linked = {path: data for path, data in sources.items() if not self.starts.search(data)}
        libraries = grouped(linked, stem_of)
        uses = uses_by_name(code, homes_of(linked, _FUNCTION))
        for path, data in code.items():
            included = {name.rpartition(b"/")[2].decode(errors="replace") for name in set(_INCLUDE.findall(data))}
            uses[path] |= {nearest(by_name[name], path) for name in included & by_name.keys()}
            if suffix_of(path) in self.header_suffixes and stem_of(path) in libraries:
                uses[path].add(nearest(libraries[stem_of(path)], path))
        return uses

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        sources = translation_units(bare.file, own)
        headers = (path for path in survey.used_by(*sources) if suffix_of(path) in self.header_suffixes)
        # Each folder called `include` that holds one of its headers.
        folders = {"".join(f"/{path}".rpartition("/include/")[:2]).strip("/") for path in headers} - {"", "include"}
        return replace(bare, sources=sources, paths=tuple(sorted(folders))[:20])

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        return survey.used_by(*recipe.sources)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        [compiler] = tools.values()
        folders = [f"-I{folder}" for folder in (".", "include", *map(as_path, recipe.paths))]
        sources = map(as_path, recipe.sources)
        return [compiler.path, *self.options, *folders, "-o", BINARY, *sources, "-lm", "-pthread"]


LANGUAGE = C()


def translation_units(file: str, code: Code) -> tuple[str, ...]:
    """The entry file, and the others that neither have a `main` of their own nor are included whole."""
    never_included = {posixpath.basename(path) for path in code}
    for data in code.values():
        for include in re.finditer(rb'#[ \t]*include[ \t]*"([^"\n]{1,255})"', data):
            never_included.discard(include[1].rpartition(b"/")[2].decode(errors="replace"))
    others = [
        path
        for path, data in code.items()
        if path != file and posixpath.basename(path) in never_included and not re.search(rb"\bint\s+main\s*\(", data)
    ]
    return (file, *others)
