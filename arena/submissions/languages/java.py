"""Java, which starts a class and not a file."""

import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree
from arena.league.bots.tree_writer import came_as_binary
from arena.sandbox.command import SCRATCH
from arena.submissions.languages.language import Language, Tools, as_path, heap_mb, homes_of, uses_by_name
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.native import files_in
from arena.submissions.languages.survey import Code, Survey, Uses, inside, is_within, relative_to, stem_of
from arena.submissions.languages.tool import HomeQuestion, ToolSpec

JAVAC = ToolSpec(
    "javac",
    install="Install a JDK: `apt install default-jdk-headless` or `brew install openjdk`.",
    on_windows="Install a JDK: `winget install EclipseAdoptium.Temurin.21.JDK`.",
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
    home_question=HomeQuestion(("-J-XshowSettings:properties", "-version"), r"java\.home = (.+)"),
)

_CLASSES = "arena-classes"
_JAVAC_OPTIONS = ("-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1", "-J-Xmx1g", "-encoding", "UTF-8", "-proc:none")
# Java takes neither from the environment.
_FOLDERS = (f"-Djava.io.tmpdir={SCRATCH}", f"-Duser.home={SCRATCH}")
# Possessive, or the regex would keep a place to go back to for each character of a string.
_NOISE = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?', re.DOTALL)
_TYPE = rb"(?:class|interface|enum|record)\s+([\w$\x80-\xff]+)"
_LAYOUTS = {
    "Maven": ("pom.xml",),
    "Gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_NOT_IN_A_LAYOUT = re.compile(r"(^|/)(target|build)/(libs/|generated|[^/]*\.jar$)|-wrapper\.jar$")
_BEYOND_A_LAYOUT = re.compile(r"<filtering>\s*true|<compilerArgs>|annotationProcessor|compilerArgs|\bexpand\s*\(")
_RESOURCES = "src/main/resources"
_MOST_BYTES = 32 * MB
_MOST_MARKS = 5_000_000


class Java(Language):
    title = "Java"
    suffixes = (".java",)
    starts = re.compile(rb"\bvoid\s+main\s*\(")
    not_its_own = re.compile(r"(^|/)(module|package)-info\.java$")
    projects = OWN_BUILDS
    built_with = "`javac`"
    tools = (JAVAC,)

    def uses(self, code: Code, survey: Survey) -> Uses:
        return uses_by_name(code, homes_of(code, re.compile(rb"\b" + _TYPE)))

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        recipe = replace(bare, entry=class_with_main(bare.file, own[bare.file]))
        jars = [path for path in sorted(survey.tree) if path.endswith(".jar")]
        for layout, names in _LAYOUTS.items():
            if folders := survey.folders_with(names, bare.file):
                return _in_layout(recipe, layout, folders[-1], [*own, *jars], survey)
        return replace(recipe, sources=(*own, *jars), paths=_resources("", survey.tree))

    def after_own_build(self, recipe: Recipe, folder: Path) -> Recipe:
        name, files = recipe.entry.replace(".", "/") + ".class", files_in(folder)
        made = [path for path in files if f"/{path}".endswith(f"/{name}") and not came_as_binary(folder / path)]
        if not made:
            raise Unusable(f"Its build made no {name}.")
        paths = [made[0].removesuffix(name), *(path for path in files if path.endswith(".jar"))]
        return replace(recipe, start=(recipe.entry,), paths=tuple(relative_to(recipe.folder, path) for path in paths))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        files = [as_path(source) for source in recipe.sources if not source.endswith(".jar")]
        return [tools["javac"].path, *_JAVAC_OPTIONS, "-cp", _class_path(recipe), "-d", _CLASSES, *files]

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [tools["javac"].sibling("java"), *_jvm_options(memory_mb), "-cp", _class_path(recipe), recipe.entry]

    def explicit_run_env(self, memory_mb: int) -> dict[str, str]:
        return {"JAVA_TOOL_OPTIONS": " ".join(f'"{option}"' for option in _jvm_options(memory_mb))}


LANGUAGE = Java()


def limit_java(tree: Tree) -> None:
    """Finding a class takes a step for each word, brace, string and comment, and a small zip can hold 200 MB."""
    sources = [
        data
        for path, data in tree.items()
        if posixpath.splitext(path)[1].lower() in Java.suffixes and isinstance(data, bytes)
    ]
    marks = sum(source.count(mark) for source in sources for mark in b'{}"/')
    if marks > _MOST_MARKS or sum(map(len, sources)) > _MOST_BYTES:
        raise Unusable("Its Java source is far too large. Keep data in files of its own, and libraries in a .jar.")


def class_with_main(file: str, source: bytes) -> str:
    """Its full name. A compact source file, whose `main` is in no class, is a class named after the file."""
    source = _NOISE.sub(b" ", source)
    package = re.search(rb"\bpackage\s+([\w.]+)\s*;", source)
    name = _type_around_main(source) or stem_of(file)
    return f"{package[1].decode()}.{name}" if package else name


def name_for_javac(stem: str, source: bytes) -> str:
    """The name that javac insists on for a file."""
    source, depth = _NOISE.sub(b" ", source), 0
    if _type_around_main(source) == "":
        return stem if stem.isidentifier() else "Main"
    for token in re.finditer(rb"[{}]|\bpublic\s+(?:\w+\s+){0,3}?" + _TYPE, source):
        if token[1] and depth == 0:
            return token[1].decode(errors="replace")[:60]
        depth += (token[0] == b"{") - (token[0] == b"}")
    return stem


def _type_around_main(source: bytes) -> str | None:
    """The outermost. Empty in a compact source file, and None without a `main`."""
    name, depth = "", 0
    if not Java.starts.search(source):
        return None
    for token in re.finditer(rb"[{}]|\bvoid\s+main\s*\(|\b" + _TYPE, source):
        if token[0].startswith(b"void"):
            break
        if token[1] and depth == 0:
            name = token[1].decode(errors="replace")
        depth += (token[0] == b"{") - (token[0] == b"}")
    return name if depth else ""


def _in_layout(recipe: Recipe, layout: str, folder: str, files: list[str], survey: Survey) -> Recipe:
    """Maven and Gradle cannot work without downloading their own plugins, so javac stands in for them."""
    own = [relative_to(folder, path) for path in files if is_within(path, folder)]
    sources = tuple(path for path in own if not _NOT_IN_A_LAYOUT.search(path))
    built_with = f"`javac`, on {layout}'s layout"
    recipe = replace(
        recipe, folder=folder, sources=sources, paths=_resources(folder, survey.tree), built_with=built_with
    )
    if any(_BEYOND_A_LAYOUT.search(survey.text(inside(folder, name))) for name in _LAYOUTS[layout]):
        return recipe.noting(f"{layout} itself does not run, so its filters, processors and options are not applied.")
    return recipe


def _resources(folder: str, tree: Tree) -> tuple[str, ...]:
    found = {path.partition(f"{_RESOURCES}/")[0] + _RESOURCES for path in tree if f"{_RESOURCES}/" in path}
    return tuple(relative_to(folder, path) for path in sorted(found)[:20] if is_within(path, folder))


def _class_path(recipe: Recipe) -> str:
    jars = [source for source in recipe.sources if source.endswith(".jar")]
    return os.pathsep.join(map(as_path, [_CLASSES, *recipe.paths, ".", *jars]))


def _jvm_options(memory_mb: int) -> list[str]:
    # Left alone, a JVM sizes its heap by the host's memory, and lets garbage grow past the limit.
    return [f"-Xmx{heap_mb(memory_mb)}m", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", *_FOLDERS]
