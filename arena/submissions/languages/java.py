"""Detect and build bots that are written in Java. A Java bot is started by a class name, not by a file."""

import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.common.limits import MB
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import Tree
from arena.league.bots.tree_writer import is_submitted_binary
from arena.sandbox.command import SCRATCH_PLACEHOLDER
from arena.submissions.languages.language import (
    Language,
    Tools,
    as_path_argument,
    find_definitions,
    heap_mb,
    uses_by_name,
)
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.native import list_files
from arena.submissions.languages.survey import Code, Survey, Uses
from arena.submissions.languages.tool import HomeQuery, ToolSpec
from arena.submissions.paths import is_within, join_path, relative_to, stem_of

JAVAC = ToolSpec(
    "javac",
    install="Install a JDK: `apt install default-jdk-headless` or `brew install openjdk`.",
    install_on_windows="Install a JDK: `winget install EclipseAdoptium.Temurin.21.JDK`.",
    folders=(
        "%JAVA_HOME%/bin",
        "%ProgramFiles%/Eclipse Adoptium/jdk*/bin",
        "%ProgramFiles%/Microsoft/jdk*/bin",
        "%ProgramFiles%/Java/jdk*/bin",
        "%ProgramFiles%/Amazon Corretto/jdk*/bin",
        "%ProgramFiles%/Zulu/zulu*/bin",
        "%USERPROFILE%/.jdks/*/bin",
        "/opt/homebrew/opt/openjdk/bin",
        "/usr/local/opt/openjdk/bin",
    ),
    comes_with=("java",),
    version_argument="-version",
    home_query=HomeQuery(("-J-XshowSettings:properties", "-version"), r"java\.home = (.+)"),
)

_CLASSES_FOLDER = "arena-classes"
_JAVAC_OPTIONS = ("-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1", "-J-Xmx1g", "-encoding", "UTF-8", "-proc:none")
# Java does not read these two folders from the environment.
_FOLDER_OPTIONS = (f"-Djava.io.tmpdir={SCRATCH_PLACEHOLDER}", f"-Duser.home={SCRATCH_PLACEHOLDER}")
# The quantifier is possessive, or the regex would keep a backtracking point for each character of a string.
_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?', re.DOTALL)
_TYPE = rb"(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)"
_LAYOUTS = {
    "Maven": ("pom.xml",),
    "Gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_BUILD_OUTPUT = re.compile(r"(^|/)(target|build)/(libs/|generated|[^/]*\.jar$)|-wrapper\.jar$")
_UNSUPPORTED_BUILD_FEATURE = re.compile(
    r"<filtering>\s*true|<compilerArgs>|annotationProcessor|compilerArgs|\bexpand\s*\("
)
_RESOURCES = "src/main/resources"
_MAX_SOURCE_BYTES = 32 * MB
_MAX_DELIMITERS = 5_000_000


class Java(Language):
    title = "Java"
    suffixes: ClassVar[tuple[str, ...]] = (".java",)
    main_pattern = re.compile(rb"\bvoid\s+main\s*\(")
    excluded_paths = re.compile(r"(^|/)(module|package)-info\.java$")
    build_systems = GENERIC_BUILD_SYSTEMS
    built_with = "`javac`"
    tools: ClassVar[tuple[ToolSpec, ...]] = (JAVAC,)

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        return uses_by_name(code, find_definitions(code, re.compile(rb"\b" + _TYPE)))

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        return with_layout(replace(base, entry=class_with_main(base.file, code[base.file])), list(code), survey)

    def after_custom_build(self, recipe: Recipe, folder: Path) -> Recipe:
        name = recipe.entry.replace(".", "/") + ".class"
        files = list_files(folder)
        class_files = [
            path for path in files if f"/{path}".endswith(f"/{name}") and not is_submitted_binary(folder / path)
        ]
        if not class_files:
            raise UnusableBotError(f"Its build made no {name}.")
        paths = [class_files[0].removesuffix(name), *(path for path in files if path.endswith(".jar"))]
        return replace(recipe, start=(recipe.entry,), paths=tuple(relative_to(recipe.folder, path) for path in paths))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        files = [as_path_argument(source) for source in recipe.sources if not source.endswith(".jar")]
        return [tools["javac"].path, *_JAVAC_OPTIONS, "-cp", class_path(recipe), "-d", _CLASSES_FOLDER, *files]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["javac"].sibling("java"), *_jvm_options(memory_mb), "-cp", class_path(recipe), recipe.entry]

    def custom_command_env(self, memory_mb: int) -> dict[str, str]:
        return {"JAVA_TOOL_OPTIONS": " ".join(f'"{option}"' for option in _jvm_options(memory_mb))}


LANGUAGE = Java()


def require_java_within_limits(tree: Tree) -> None:
    """Raise UnusableBotError if the Java source is too large to search for classes.

    The search takes a step for each word, brace, string and comment, and a small zip can hold 200 MB.
    """
    sources = [
        data
        for path, data in tree.items()
        if posixpath.splitext(path)[1].lower() in Java.suffixes and isinstance(data, bytes)
    ]
    delimiters = sum(source.count(delimiter) for source in sources for delimiter in b'{}"/')
    if delimiters > _MAX_DELIMITERS or sum(map(len, sources)) > _MAX_SOURCE_BYTES:
        raise UnusableBotError(
            "Its Java source is far too large. Keep data in files of its own, and libraries in a .jar."
        )


def class_with_main(file: str, source: bytes) -> str:
    """Return the full name of the class that has `main`.

    In a compact source file, where `main` is outside any class, the class is named after the file.
    """
    source = _COMMENT_OR_STRING.sub(b" ", source)
    package = re.search(rb"\bpackage\s+([\w.]+)\s*;", source)
    name = _type_around_main(source) or stem_of(file)
    return f"{package[1].decode()}.{name}" if package else name


def name_for_javac(stem: str, source: bytes) -> str:
    """Return the file name, without its suffix, that javac requires for this source."""
    source = _COMMENT_OR_STRING.sub(b" ", source)
    depth = 0
    if _type_around_main(source) == "":
        return stem if stem.isidentifier() else "Main"
    for token in re.finditer(rb"[{}]|\bpublic\s+(?:\w+\s+){0,3}?" + _TYPE, source):
        if token[1] and depth == 0:
            return token[1].decode(errors="replace")[:60]
        depth += (token[0] == b"{") - (token[0] == b"}")
    return stem


def _type_around_main(source: bytes) -> str | None:
    """Return the outermost type that contains `main`: "" in a compact source file, and None if there is no `main`."""
    name = ""
    depth = 0
    if not Java.main_pattern.search(source):
        return None
    for token in re.finditer(rb"[{}]|\bvoid\s+main\s*\(|\b" + _TYPE, source):
        if token[0].startswith(b"void"):
            break
        if token[1] and depth == 0:
            name = token[1].decode(errors="replace")
        depth += (token[0] == b"{") - (token[0] == b"}")
    return name if depth else ""


def with_layout(recipe: Recipe, sources: list[str], survey: Survey) -> Recipe:
    """Return the recipe with its sources, jars and resources, in the folder of its Maven or Gradle project if any."""
    jars = [path for path in sorted(survey.tree) if path.endswith(".jar")]
    for layout, names in _LAYOUTS.items():
        if folders := survey.folders_with(names, recipe.file):
            return _recipe_for_layout(recipe, layout, folders[-1], [*sources, *jars], survey)
    return replace(recipe, sources=(*sources, *jars), paths=_resource_folders("", survey.tree))


def _recipe_for_layout(recipe: Recipe, layout: str, folder: str, files: list[str], survey: Survey) -> Recipe:
    """Return a recipe that compiles a Maven or Gradle project with the compiler alone.

    Those tools cannot run without downloading their own plugins.
    """
    project_files = [relative_to(folder, path) for path in files if is_within(path, folder)]
    sources = tuple(path for path in project_files if not _BUILD_OUTPUT.search(path))
    built_with = f"{recipe.built_with}, on {layout}'s layout"
    recipe = replace(
        recipe, folder=folder, sources=sources, paths=_resource_folders(folder, survey.tree), built_with=built_with
    )
    if any(_UNSUPPORTED_BUILD_FEATURE.search(survey.read_text(join_path(folder, name))) for name in _LAYOUTS[layout]):
        return recipe.with_notes(
            f"{layout} itself does not run, so its filters, processors and options are not applied."
        )
    return recipe


def _resource_folders(folder: str, tree: Tree) -> tuple[str, ...]:
    resource_folders = {path.partition(f"{_RESOURCES}/")[0] + _RESOURCES for path in tree if f"{_RESOURCES}/" in path}
    return tuple(relative_to(folder, path) for path in sorted(resource_folders)[:20] if is_within(path, folder))


def class_path(recipe: Recipe) -> str:
    jars = [source for source in recipe.sources if source.endswith(".jar")]
    return os.pathsep.join(map(as_path_argument, [_CLASSES_FOLDER, *recipe.paths, ".", *jars]))


def _jvm_options(memory_mb: int) -> list[str]:
    # By default, a JVM sizes its heap by the host's memory, and lets garbage grow past the bot's limit.
    return [
        f"-Xmx{heap_mb(memory_mb)}m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        *_FOLDER_OPTIONS,
    ]
