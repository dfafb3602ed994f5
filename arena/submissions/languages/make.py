"""Define the build systems that work for any language: a build script, Make and CMake."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.submissions.languages.language import BUILD_FOLDER, BuildSystem, Language, Tools, with_build_system
from arena.submissions.languages.survey import FileRole, Survey
from arena.submissions.paths import is_within, join_path, stem_of, suffix_of

_COMPILED_BY_NAME = (".c", ".cpp", ".cc", ".cxx")
_FILE_WILDCARD = re.compile(r"\*|wildcard|GLOB|aux_source_directory|\bfind\b", re.IGNORECASE)
_MAX_BUILD_FILES = 20


class _GenericBuildSystem(BuildSystem):
    """A generic build system is recognised by its build file, whose possible names are in `files`."""

    files: ClassVar[tuple[str, ...]]
    included_suffixes: ClassVar[tuple[str, ...]] = ()
    """A build file may include other files with these suffixes."""

    def declared_entry_points(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        words_by_folder: dict[str, set[str]] = {}
        declared = []
        for path in candidates:
            folder = self._build_folder(path, survey)
            if folder is None:
                continue
            if folder not in words_by_folder:
                words_by_folder[folder] = _words(self._build_text(folder, survey))
            words = words_by_folder[folder]
            if posixpath.basename(path) in words or f"{stem_of(path)}.o" in words:
                declared.append(path)
        return declared

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        if (folder := self._build_folder(default.file, survey)) is None:
            return None
        file = next(name for name in self.files if join_path(folder, name) in survey.tree)
        recipe = with_build_system(default, self, folder, f"its {join_path(folder, file)}")
        return replace(recipe, sources=(file,), unused=_unused_files(default, self._build_text(folder, survey), survey))

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        return language.after_custom_build(recipe, folder)

    def _build_folder(self, file: str, survey: Survey) -> str | None:
        """Return the outermost folder above the file that has a build file, because that one calls the others."""
        folders = survey.folders_with(self.files, file)
        return folders[-1] if folders else None

    def _build_text(self, folder: str, survey: Survey) -> str:
        """Return the text of the build files in and below a folder, without comments."""
        paths = (path for path in survey.tree if is_within(path, folder))
        files = [
            path
            for path in paths
            if posixpath.basename(path) in self.files or suffix_of(path) in self.included_suffixes
        ]
        files.sort(key=lambda path: path.count("/"))
        return re.sub(r"#.*", "", "\n".join(map(survey.read_text, files[:_MAX_BUILD_FILES])))


class BuildScript(_GenericBuildSystem):
    key = "script"
    files = ("build.sh", "compile.sh")
    included_suffixes = (".mk", ".cmake")

    def _build_text(self, folder: str, survey: Survey) -> str:
        """Include the Make and CMake files, because a build script often calls one of those."""
        return "\n".join(
            [super()._build_text(folder, survey), MAKE._build_text(folder, survey), CMAKE._build_text(folder, survey)]
        )

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["/bin/sh", "-c", f"./{recipe.sources[0]}"]  # The shell also runs one without a `#!`.


class Make(_GenericBuildSystem):
    key = "make"
    files = ("GNUmakefile", "makefile", "Makefile")
    included_suffixes = (".mk",)
    calls = ("make",)

    def _build_folder(self, file: str, survey: Survey) -> str | None:
        folder = super()._build_folder(file, survey)
        generated = (
            folder is not None and "CMAKE generated file" in survey.read_text(join_path(folder, "Makefile"))[:100]
        )
        return None if generated else folder

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["make"]


class CMake(_GenericBuildSystem):
    key = "cmake"
    files = ("CMakeLists.txt",)
    included_suffixes = (".cmake",)
    calls = ("cmake", "make")
    # These are flags and not a build type, which would override the project's default and turn off its assertions.
    build_env: ClassVar[Mapping[str, str]] = {"CFLAGS": "-O2 -g", "CXXFLAGS": "-O2 -g"}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        generator = by_system("Unix Makefiles", windows="MinGW Makefiles")
        configure = f"cmake -S . -B {BUILD_FOLDER} -G '{generator}' --log-level=WARNING -Wno-deprecated >/dev/null"
        return ["/bin/sh", "-ec", f"{configure}; cmake --build {BUILD_FOLDER} >/dev/null"]


MAKE, CMAKE = Make(), CMake()
GENERIC_BUILD_SYSTEMS = (BuildScript(), MAKE, CMAKE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.+-]+", text))


def _unused_files(default: Recipe, text: str, survey: Survey) -> tuple[str, ...]:
    """Return the files that this build leaves unused. A C or C++ file counts as compiled if the build files name it."""
    stems = {word.rpartition(".")[0] or word for word in _words(text)}
    libraries = [path for path, role in survey.roles.items() if role == FileRole.LIBRARY]
    compiled = {path for path in libraries if suffix_of(path) in _COMPILED_BY_NAME}
    named = {path for path in compiled if stem_of(path) in stems}
    if _FILE_WILDCARD.search(text):
        return tuple(path for path in default.unused if path not in compiled)
    return tuple(sorted({*default.unused, *compiled.intersection(default.sources)} - named - {default.file}))
