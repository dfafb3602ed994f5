"""Define the build systems for Node.js: the scripts of a package.json, and the TypeScript compiler."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.text import printable
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import Tree, link_target
from arena.submissions.languages.language import (
    BUILD_FOLDER,
    BuildSystem,
    Language,
    Tools,
    as_path_argument,
    with_build_system,
)
from arena.submissions.languages.native import list_files
from arena.submissions.languages.survey import Survey
from arena.submissions.paths import common_prefix_length, join_path, relative_to, stem_of, suffix_of

SHELL = "/bin/sh"
TYPESCRIPT_SUFFIXES = (".ts", ".mts", ".cts")

_MANIFEST = "package.json"
_STAMP_FILE = "arena-build.stamp"
"""This file is written last before a build, so any newer file was produced by the build."""
_JAVASCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_BUILD_STEP = re.compile(r"(?:(?:npm run|yarn(?: run)?|pnpm(?: run)?) (?:build|compile)|(?:npx )?tsc\b[^&]*?) *&& *")
_RUNS_A_FILE = re.compile(r"(?:npx )?(node|nodemon|ts-node(?:-esm|-dev)?|tsx|bun(?: run)?) ([^|&;<>$`]+)")
_INSTALLED_MANIFEST = re.compile(r"((?:.*/)?node_modules)/(?:@[^/]+/)?[^/]+/package\.json")


class _StartCommand(NamedTuple):
    """A start command is a `start` script that only runs one file."""

    options: tuple[str, ...]
    file: str
    arguments: tuple[str, ...]


class _NodeBuildSystem(BuildSystem):
    def files_to_build(self, tree: Tree) -> Tree:
        """Recreate the links in `.bin`, because most zip programs turn them into copies, which do not work."""
        links: Tree = {}
        for path, data in tree.items():
            package = _INSTALLED_MANIFEST.fullmatch(path)
            if not (package and isinstance(data, bytes) and b'"bin"' in data):
                continue
            for name, file in _bin_commands(_parse_json_object(data)).items():
                link = f"{package[1]}/.bin/{name}"
                target = join_path(posixpath.dirname(path), file)
                if re.fullmatch(r"\w[\w.-]{0,99}", name) and isinstance(tree.get(target), bytes):
                    links[link] = link_target(link, target)
        folders = {posixpath.dirname(path) for path in tree}
        safe_links = {
            link: content
            for link, content in links.items()
            if link not in folders and posixpath.dirname(link) not in tree
        }
        kept = {path: content for path, content in tree.items() if not path.endswith((".tsbuildinfo", _STAMP_FILE))}
        return kept | safe_links | {_STAMP_FILE: b""}

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        if recipe.start[:1] == (SHELL,):
            return recipe
        start = _parse_start_command("node", recipe.start) or _StartCommand(
            (), relative_to(recipe.folder, recipe.file), ()
        )
        wanted = join_path(recipe.folder, start.file)
        scripts = [
            path
            for path in list_files(folder)
            if suffix_of(path) in _JAVASCRIPT_SUFFIXES and "node_modules/" not in path
        ]
        # A script that came with the bot may have been compiled from an older source.
        build_start_ns = (folder / _STAMP_FILE).lstat().st_mtime_ns if os.path.lexists(folder / _STAMP_FILE) else 0
        built = [path for path in scripts if (folder / path).stat().st_mtime_ns > build_start_ns]
        same_stem = [path for path in built if stem_of(path) in (stem_of(wanted), stem_of(recipe.file))]
        if wanted in built or (wanted == recipe.file and wanted in scripts and not (self.key == Tsc.key and same_stem)):
            script = wanted
        elif same_stem or len(built) == 1:
            script = max(same_stem or built, key=lambda path: _common_ending_length(path, recipe.file))
            if wanted in scripts and wanted != recipe.file:
                recipe = recipe.with_notes(
                    f"Its build does not make {wanted}, which `start` names. {script} runs instead."
                )
        elif not recipe.calls and self.key == Npm.key and wanted in scripts:  # The project has no build script.
            script = wanted
        else:
            raise UnusableBotError(
                f"Its build made no {stem_of(wanted)}.js. Say what to run in the `start` of {_MANIFEST}."
            )
        return replace(
            recipe, start=(*start.options, as_path_argument(relative_to(recipe.folder, script)), *start.arguments)
        )


class Npm(_NodeBuildSystem):
    key = "npm"

    def declared_entry_points(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        """Return the candidates that the `start` script names, or else those that `main` or `bin` names."""
        packages: dict[str, dict[str, Any]] = {}
        in_start_script = []
        in_main_files = []
        for path in candidates:
            folder = _package_folder(path, survey)
            if folder is None:
                continue
            if folder not in packages:
                packages[folder] = _read_package_json(folder, survey)
            if _mentions_file(_script(packages[folder], "start"), path):
                in_start_script.append(path)
            if _mentions_file(" ".join(_main_files(packages[folder])), path):
                in_main_files.append(path)
        return in_start_script or in_main_files

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        if (folder := _package_folder(default.file, survey)) is None:
            return None
        package = _read_package_json(folder, survey)
        if _script(package, "build"):
            recipe = with_build_system(default, self, folder, "`npm run build`")
            return _with_start_script(replace(recipe, calls=("npm",)), package, survey)
        if _has_typescript(survey.files_used_by(default.file)):
            return None
        recipe = _with_start_script(with_build_system(default, self, folder, ""), package, survey)
        is_same_as_default = not folder and not recipe.notes and recipe.start in ((), (default.file,))
        return None if is_same_as_default else recipe

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["npm", "run", "--silent", "--offline", "--no-update-notifier", "build"] if recipe.calls else []


class Tsc(_NodeBuildSystem):
    key = "tsc"

    def make_recipe(self, default: Recipe, survey: Survey) -> Recipe | None:
        config_folders = survey.folders_with(["tsconfig.json"], default.file)
        if not _has_typescript(survey.files_used_by(default.file) if config_folders else [default.file]):
            return None
        folder = config_folders[0] if config_folders else (_package_folder(default.file, survey) or "")
        package = _read_package_json(folder, survey)
        if config_folders:
            arguments = ["--noEmit", "false"]
        else:
            module = "nodenext" if package.get("type") == "module" else "commonjs"
            arguments = ["--target", "es2022", "--module", module, "--esModuleInterop", "--skipLibCheck"]
            arguments += ["--outDir", BUILD_FOLDER, as_path_argument(relative_to(folder, default.file))]
        recipe = replace(with_build_system(default, self, folder, "`tsc`"), sources=tuple(arguments))
        brings_compiler = (
            "typescript" in json.dumps(package) or join_path(folder, "node_modules/typescript/bin/tsc") in survey.tree
        )
        if not brings_compiler:
            recipe = replace(recipe, calls=("tsc",))
        return _with_start_script(recipe, package, survey)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        # Status 2 means that tsc wrote the scripts but reported errors, for example because Node's types are not
        # installed. That is accepted unless there are syntax errors, whose numbers start at 1000.
        script = 'said=$(tsc "$@") || { [ $? = 2 ] && ! echo "$said" | grep -q "error TS1[0-4]..:" || '
        return [SHELL, "-c", script + '{ echo "$said"; exit 1; }; }', "tsc", *recipe.sources]


def has_build_settings(tree: Tree) -> bool:
    """Return whether the tree has a `build` script or a tsconfig.json."""
    settings = {path: data for path, data in tree.items() if path.endswith(".json") and "node_modules/" not in path}
    manifests = (data for path, data in settings.items() if posixpath.basename(path) == _MANIFEST)
    has_a_script = any(isinstance(data, bytes) and b'"build"' in data for data in manifests)
    return has_a_script or "tsconfig.json" in map(posixpath.basename, settings)


def _has_typescript(files: Collection[str]) -> bool:
    return any(suffix_of(path) in TYPESCRIPT_SUFFIXES for path in files)


def _common_ending_length(script: str, source: str) -> int:
    """Count the characters that the two paths share at their ends, ignoring their suffixes."""
    return common_prefix_length(posixpath.splitext(script)[0][::-1], posixpath.splitext(source)[0][::-1])


def _with_start_script(recipe: Recipe, package: dict[str, Any], survey: Survey) -> Recipe:
    script = _BUILD_STEP.sub("", _script(package, "start")[:1000]).strip()
    if not script:
        return recipe
    try:
        command = _RUNS_A_FILE.fullmatch(script)
        start = _parse_start_command(command[1], shlex.split(command[2])) if command else None
    except ValueError:
        start = None
    if start is None:
        return replace(recipe, start=(SHELL, "-c", f'{script} "$@"', "sh"))
    if posixpath.normpath(start.file) == ".":
        start = start._replace(file=_main_files(package)[0] or "index.js")
    file = join_path(recipe.folder, start.file)
    if any(file + suffix in survey.code.keys() - {recipe.file} for suffix in ("", *_JAVASCRIPT_SUFFIXES)):
        return recipe.with_notes(f"The `start` script of its {_MANIFEST} is not used, because {file} starts no bot.")
    return replace(recipe, start=(*start.options, start.file, *start.arguments))


def _parse_start_command(runner: str, words: Collection[str]) -> _StartCommand | None:
    """Split a runner's arguments into options, a file and that file's arguments. Return None if there is no file.

    The options are kept only if the runner is Node itself and the file is not TypeScript.
    """
    words = list(words)
    positional = [word for word in words if not word.startswith("-")]
    source_files = [word for word in positional if suffix_of(word) in _JAVASCRIPT_SUFFIXES + TYPESCRIPT_SUFFIXES]
    file = next(iter(source_files or positional), None)
    if not file:
        return None
    position = words.index(file)
    options = words[:position] if runner == "node" and suffix_of(file) not in TYPESCRIPT_SUFFIXES else []
    return _StartCommand(tuple(options), file, tuple(words[position + 1 :]))


def _mentions_file(text: str, path: str) -> bool:
    """Return whether the text names this file, with any folder and suffix, so that its compiled script counts too."""
    return any(stem_of(word) == stem_of(path) for word in text[:1000].split())


def _package_folder(file: str, survey: Survey) -> str | None:
    return next(iter(survey.folders_with([_MANIFEST], file)), None)


def _read_package_json(folder: str, survey: Survey) -> dict[str, Any]:
    return _parse_json_object(survey.read_text(join_path(folder, _MANIFEST)))


def _parse_json_object(text: str | bytes) -> dict[str, Any]:
    try:
        value = json.loads(text[:100_000])
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _script(package: dict[str, Any], name: str) -> str:
    scripts = package.get("scripts")
    return _printable_string(scripts.get(name)) if isinstance(scripts, dict) else ""


def _main_files(package: dict[str, Any]) -> list[str]:
    return [_printable_string(package.get("main")), *_bin_commands(package).values()]


def _bin_commands(package: dict[str, Any]) -> dict[str, str]:
    commands = package.get("bin")
    if isinstance(commands, str):
        commands = {posixpath.basename(_printable_string(package.get("name"))): commands}
    return {name: _printable_string(file) for name, file in commands.items()} if isinstance(commands, dict) else {}


def _printable_string(value: object) -> str:
    """Return a JSON string as printable text, or "" for another type.

    JSON can hold characters that a command cannot.
    """
    return printable(value) if isinstance(value, str) else ""
