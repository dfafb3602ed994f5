"""Detect and build bots that are written in C."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import BINARY, Tools, as_path_argument, find_definitions, uses_by_name
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.native import NativeLanguage
from arena.submissions.languages.survey import Code, Survey, Uses, group_by
from arena.submissions.languages.tool import ToolSpec
from arena.submissions.paths import nearest_file, stem_of, suffix_of

GCC_FOR_WINDOWS = (
    "Install GCC: `winget install BrechtSanders.WinLibs.POSIX.UCRT`. Visual Studio's compiler is not used, because "
    "it accepts different code from the compilers on Linux."
)
CC = ToolSpec(
    "cc",
    install="Install a C compiler: `apt install gcc` or `xcode-select --install`.",
    install_on_windows=GCC_FOR_WINDOWS,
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
_LINKER_OPTIONS = by_system(("-lm", "-pthread"), windows=("-pthread", "-static", f"-Wl,--stack,{64 << 20}"))
_GETLINE_HEADER = "arena-getline.h"
_GETLINE_DEFINITION = re.compile(rb"\bgetline\s*\(\s*char\b|define\s+getline\b")
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]{1,255})[">]')
# This matches a function that other files can call: it starts in the first column, and is not `static`.
_FUNCTION = re.compile(
    rb"^(?!static\b)(?:[\w:<>,*&]{1,100}+[ \t*&]++){0,6}(?:\w{1,100}+::){0,4}"
    rb"(\w{1,100}+)\s*+\([^;{}]{0,500}\)[^;{}()]{0,50}+\{",
    re.MULTILINE,
)


class C(NativeLanguage):
    title = "C"
    suffixes: ClassVar[tuple[str, ...]] = (".c",)
    header_suffixes = (".h", ".hpp", ".hh", ".hxx")
    main_pattern = re.compile(rb"\bmain\s*\(")
    build_systems = GENERIC_BUILD_SYSTEMS
    built_with = "`cc -O2 -g`"
    tools = (CC,)
    options: ClassVar[tuple[str, ...]] = ("-O2", "-g")
    forced_includes: ClassVar[tuple[str, ...]] = by_system((), windows=(_GETLINE_HEADER,))
    """These headers are included before each source file."""

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        """Return for each file the files that it includes, and the libraries whose functions it names.

        A header also uses the source file with the same stem.
        """
        by_name = group_by(code, posixpath.basename)
        sources = {path: data for path, data in code.items() if suffix_of(path) in self.suffixes}
        library_code = {path: data for path, data in sources.items() if not self.main_pattern.search(data)}
        libraries_by_stem = group_by(library_code, stem_of)
        uses = uses_by_name(code, find_definitions(library_code, _FUNCTION))
        for path, data in code.items():
            included = {name.rpartition(b"/")[2].decode(errors="replace") for name in set(_INCLUDE.findall(data))}
            uses[path] |= {nearest_file(by_name[name], path) for name in included & by_name.keys()}
            if suffix_of(path) in self.header_suffixes and stem_of(path) in libraries_by_stem:
                uses[path].add(nearest_file(libraries_by_stem[stem_of(path)], path))
        return uses

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        without_comments = {path: survey.analysed_code.get(path) or data for path, data in code.items()}
        sources = translation_units(base.file, without_comments)
        headers = (path for path in survey.files_used_by(*sources) if suffix_of(path) in self.header_suffixes)
        folders = {_include_folder(path) for path in headers} - {"", "include"}
        return replace(base, sources=sources, paths=tuple(sorted(folders))[:20])

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        return survey.files_used_by(*recipe.sources)

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if not self.forced_includes:
            return tree
        defines_getline = any(isinstance(data, bytes) and _GETLINE_DEFINITION.search(data) for data in tree.values())
        return tree | {
            _GETLINE_HEADER: b"" if defines_getline else Path(__file__).with_name(_GETLINE_HEADER).read_bytes()
        }

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        [compiler] = tools.values()
        folders = [f"-I{folder}" for folder in (".", "include", *map(as_path_argument, recipe.paths))]
        sources = map(as_path_argument, recipe.sources)
        additions = [word for name in self.forced_includes for word in ("-include", name)]
        return [compiler.path, *self.options, *additions, *folders, "-o", BINARY, *sources, *_LINKER_OPTIONS]


LANGUAGE = C()


def _include_folder(header: str) -> str:
    """Return the nearest folder called `include` above a header, or "" if there is none."""
    parent, separator, _ = f"/{header}".rpartition("/include/")
    return (parent + separator).strip("/")


def translation_units(file: str, code: Code) -> tuple[str, ...]:
    """Return the files to compile: the entry point, and every other file that has no `main` and is never included."""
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
