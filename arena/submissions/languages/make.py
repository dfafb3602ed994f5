"""Builds that serve any language: a build script, Make and CMake."""

import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.common.system import by_system
from arena.league.bots.spec import Recipe
from arena.submissions.languages.language import BUILD_FOLDER, Language, Project, Tools, as_project
from arena.submissions.languages.survey import Role, Survey, inside, is_within, stem_of, suffix_of

_COMPILED_BY_NAME = (".c", ".cpp", ".cc", ".cxx")
_FINDS_ITS_FILES = re.compile(r"\*|wildcard|GLOB|aux_source_directory|\bfind\b", re.IGNORECASE)
_MOST_BUILD_FILES = 20


class _OwnBuild(Project):
    files: ClassVar[tuple[str, ...]]
    parts: ClassVar[tuple[str, ...]] = ()
    """The suffixes of files that those may include."""

    def named_programs(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        folders = {path: self._folder(path, survey) for path in candidates}
        named = {folder: _words(self._text(folder, survey)) for folder in set(folders.values()) if folder is not None}
        return [
            path
            for path, folder in folders.items()
            if folder is not None and not named[folder].isdisjoint((posixpath.basename(path), f"{stem_of(path)}.o"))
        ]

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        if (folder := self._folder(plain.file, survey)) is None:
            return None
        file = next(name for name in self.files if inside(folder, name) in survey.tree)
        recipe = as_project(plain, self, folder, f"its {inside(folder, file)}")
        return replace(recipe, sources=(file,), unused=_unused(plain, self._text(folder, survey), survey))

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        return language.after_own_build(recipe, folder)

    def _folder(self, file: str, survey: Survey) -> str | None:
        """The outermost, which calls the others."""
        folders = survey.folders_with(self.files, file)
        return folders[-1] if folders else None

    def _text(self, folder: str, survey: Survey) -> str:
        own = (path for path in survey.tree if is_within(path, folder))
        files = [path for path in own if posixpath.basename(path) in self.files or suffix_of(path) in self.parts]
        files.sort(key=lambda path: path.count("/"))
        return re.sub(r"#.*", "", "\n".join(map(survey.text, files[:_MOST_BUILD_FILES])))


class BuildScript(_OwnBuild):
    key = "script"
    files = ("build.sh", "compile.sh")
    parts = (".mk", ".cmake")

    def _text(self, folder: str, survey: Survey) -> str:
        """It may well call one of the others."""
        return "\n".join([super()._text(folder, survey), MAKE._text(folder, survey), CMAKE._text(folder, survey)])

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["/bin/sh", "-c", f"./{recipe.sources[0]}"]  # The shell also runs one without a `#!`.


class Make(_OwnBuild):
    key = "make"
    files = ("GNUmakefile", "makefile", "Makefile")
    parts = (".mk",)
    calls = ("make",)

    def _folder(self, file: str, survey: Survey) -> str | None:
        folder = super()._folder(file, survey)
        generated = folder is not None and "CMAKE generated file" in survey.text(inside(folder, "Makefile"))[:100]
        return None if generated else folder

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["make"]


class CMake(_OwnBuild):
    key = "cmake"
    files = ("CMakeLists.txt",)
    parts = (".cmake",)
    calls = ("cmake", "make")
    # Not a build type, which would override the project's own default and switch off its assertions.
    build_env: ClassVar[Mapping[str, str]] = {"CFLAGS": "-O2 -g", "CXXFLAGS": "-O2 -g"}

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        generator = by_system("Unix Makefiles", windows="MinGW Makefiles")
        configure = f"cmake -S . -B {BUILD_FOLDER} -G '{generator}' --log-level=WARNING -Wno-deprecated >/dev/null"
        return ["/bin/sh", "-ec", f"{configure}; cmake --build {BUILD_FOLDER} >/dev/null"]


MAKE, CMAKE = Make(), CMake()
OWN_BUILDS = (BuildScript(), MAKE, CMAKE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.+-]+", text))


def _unused(plain: Recipe, text: str, survey: Survey) -> tuple[str, ...]:
    """Of C and C++, a build compiles the files that it names."""
    stems = {word.rpartition(".")[0] or word for word in _words(text)}
    libraries = [path for path, role in survey.roles.items() if role == Role.LIBRARY]
    compiled = {path for path in libraries if suffix_of(path) in _COMPILED_BY_NAME}
    named = {path for path in compiled if stem_of(path) in stems}
    if _FINDS_ITS_FILES.search(text):
        return tuple(path for path in plain.unused if path not in compiled)
    return tuple(sorted({*plain.unused, *compiled.intersection(plain.sources)} - named - {plain.file}))
