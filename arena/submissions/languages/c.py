"""C."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import BINARY, Tools, as_path, homes_of, uses_by_name
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.native import Native
from arena.submissions.languages.survey import Code, Survey, Uses, grouped, nearest, stem_of, suffix_of
from arena.submissions.languages.tool import ToolSpec

GCC_FOR_WINDOWS = (
    "Install GCC: `winget install BrechtSanders.WinLibs.POSIX.UCRT`. Visual Studio's compiler is not used, because it "
    "takes other code than a league's does."
)
CC = ToolSpec(
    "cc",
    install="Install a C compiler: `apt install gcc` or `xcode-select --install`.",
    on_windows=GCC_FOR_WINDOWS,
    other_names=("gcc", "clang"),
    comes_with=("gcc",),
    folders=(
        "%LOCALAPPDATA%/Microsoft/WinGet/Packages/BrechtSanders.WinLibs*/mingw64/bin",
        "%SystemDrive%/msys64/ucrt64/bin",
        "%SystemDrive%/msys64/mingw64/bin",
        "%SystemDrive%/msys64/clang64/bin",
        "%SystemDrive%/mingw64/bin",
        "%ProgramData%/mingw64/mingw64/bin",
        "%USERPROFILE%/scoop/apps/mingw*/current/bin",
        "%SystemDrive%/w64devkit/bin",
        "%SystemDrive%/TDM-GCC-64/bin",
        "%ProgramFiles%/CodeBlocks/MinGW/bin",
        "%SystemDrive%/MinGW/bin",
        "%ProgramFiles%/LLVM/bin",
    ),
)

# A bot gets the same stack as on Linux, and needs none of the compiler's DLLs.
_LINKING = by_system(("-lm", "-pthread"), windows=("-pthread", "-static", f"-Wl,--stack,{64 << 20}"))
_GETLINE = "arena-getline.h"
_OWN_GETLINE = re.compile(rb"\bgetline\s*\(\s*char\b|define\s+getline\b")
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
    additions: ClassVar[tuple[str, ...]] = by_system((), windows=(_GETLINE,))
    """Headers that go before each source."""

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

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if not self.additions:
            return tree
        has_its_own = any(isinstance(data, bytes) and _OWN_GETLINE.search(data) for data in tree.values())
        return tree | {_GETLINE: b"" if has_its_own else Path(__file__).with_name(_GETLINE).read_bytes()}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        [compiler] = tools.values()
        folders = [f"-I{folder}" for folder in (".", "include", *map(as_path, recipe.paths))]
        sources = map(as_path, recipe.sources)
        additions = [word for name in self.additions for word in ("-include", name)]
        return [compiler.path, *self.options, *additions, *folders, "-o", BINARY, *sources, *_LINKING]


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
