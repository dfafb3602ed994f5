"""Detect and build bots that are written in Kotlin. They are started like Java bots."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree_writer import is_submitted_binary
from arena.sandbox.command import SCRATCH_PLACEHOLDER
from arena.submissions.languages.java import JAVAC, Java, class_path, with_layout
from arena.submissions.languages.language import Tools, as_path_argument, find_definitions, uses_by_name
from arena.submissions.languages.native import list_files
from arena.submissions.languages.survey import Code, FileRole, Survey, Uses
from arena.submissions.languages.tool import ToolSpec
from arena.submissions.paths import join_path, relative_to, stem_of, suffix_of

KOTLINC = ToolSpec(
    "kotlinc",
    install="Install Kotlin: `conda install -c conda-forge kotlin` or `brew install kotlin`.",
    comes_with=("kotlin",),
    version_argument="-version",
)

_JAR = "arena-bot.jar"
_COMPILER_OPTIONS = (
    f"-Xmx1g -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Djava.io.tmpdir={SCRATCH_PLACEHOLDER}"
)
"""The `kotlinc` script passes these to the JVM that runs the compiler."""
_DEFINITION = re.compile(rb"\b(?:class|interface|object|fun(?:\s*<[^>]{0,100}>)?)\s+(?:\w+\.)?(?!main\b)(\w+)")
_PACKAGE = re.compile(rb"^\s*package\s+([\w.`]+)", re.MULTILINE)
_JVM_NAME = re.compile(rb'@file\s*:\s*JvmName\s*\(\s*"(\w+)"')
_STATIC_MAIN = re.compile(rb"@JvmStatic\s+(?:\w+\s+){0,2}fun\s+main\s*\(")
_TOP_LEVEL_TYPE = re.compile(rb"^(?:\w+ +){0,3}(?:class|object)\s+(\w+)", re.MULTILINE)


class Kotlin(Java):
    title = "Kotlin"
    suffixes = (".kt",)
    main_pattern = re.compile(rb"\bfun\s+main\s*\(")
    excluded_paths = re.compile(r"(^|/)(buildSrc|build/generated)/")
    built_with = "`kotlinc`"
    tools = (KOTLINC, JAVAC)
    build_env: ClassVar[Mapping[str, str]] = {"JAVA_OPTS": _COMPILER_OPTIONS}

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        return uses_by_name(code, find_definitions(code, _DEFINITION))

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        """Compile the entry point with every library file, those in Java included."""
        java_files = [path for path in survey.roles if suffix_of(path) in Java.suffixes]
        libraries = [path for path in (*code, *java_files) if survey.roles.get(path) == FileRole.LIBRARY]
        entry = _class_with_main(base.file, survey.analysed_code.get(base.file, b""))
        recipe = with_layout(replace(base, entry=entry), list(dict.fromkeys([base.file, *libraries])), survey)
        return replace(recipe, paths=(_JAR, *recipe.paths))

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        java_files = [join_path(recipe.folder, path) for path in recipe.sources if suffix_of(path) in Java.suffixes]
        return survey.files_used_by(recipe.file, *java_files)

    def after_custom_build(self, recipe: Recipe, folder: Path) -> Recipe:
        jars = [path for path in list_files(folder) if path.endswith(".jar")]
        jars.sort(key=lambda path: is_submitted_binary(folder / path))
        if not jars or is_submitted_binary(folder / jars[0]):
            raise UnusableBotError("Its build made no .jar file.")
        return replace(recipe, start=(recipe.entry,), paths=tuple(relative_to(recipe.folder, path) for path in jars))

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        sources = [as_path_argument(path) for path in recipe.sources if not path.endswith(".jar")]
        libraries = class_path(replace(recipe, paths=()))
        compile_kotlin = [tools["kotlinc"].path, "-nowarn", "-include-runtime", "-cp", libraries, "-d", _JAR, *sources]
        java_part = tuple(path for path in recipe.sources if suffix_of(path) not in self.suffixes)
        if not any(suffix_of(path) in Java.suffixes for path in java_part):
            return compile_kotlin
        # kotlinc only reads Java files, so javac compiles them afterwards.
        compile_java = super().build_command(replace(recipe, sources=java_part), tools)
        return ["/bin/sh", "-ec", f"{shlex.join(compile_kotlin)}; {shlex.join(compile_java)}"]

    def runtime_env(self, tools: Tools) -> dict[str, str]:
        """Set the variable through which conda's `kotlinc` finds the real one."""
        prefix = Path(tools["kotlinc"].sibling("")).parent if "kotlinc" in tools else None
        return {"CONDA_PREFIX": str(prefix)} if prefix and (prefix / "conda-meta").is_dir() else {}


LANGUAGE = Kotlin()


def _class_with_main(file: str, source: bytes) -> str:
    """Return the full name of the class that has `main`. A top-level function's class is named after its file."""
    static_main = _STATIC_MAIN.search(source)
    if static_main and (types := _TOP_LEVEL_TYPE.findall(source[: static_main.start()])):
        name = types[-1].decode()
    elif chosen_name := _JVM_NAME.search(source):
        name = chosen_name[1].decode()
    else:
        stem = re.sub(r"\W", "_", stem_of(file))
        first_letter = stem[:1].upper() if stem[:1].isascii() else stem[:1]
        name = f"_{stem}Kt" if stem[:1].isdigit() else f"{first_letter}{stem[1:]}Kt"
    package = _PACKAGE.search(source)
    return f"{package[1].decode().replace('`', '')}.{name}" if package else name
