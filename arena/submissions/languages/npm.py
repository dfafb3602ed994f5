"""Builds for Node.js: the scripts of a package.json, and TypeScript's compiler."""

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
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree, link_target
from arena.submissions.languages.language import BUILD_FOLDER, Language, Project, Tools, as_path, as_project
from arena.submissions.languages.native import files_in
from arena.submissions.languages.survey import Survey, inside, relative_to, stem_of, suffix_of

SHELL = "/bin/sh"
TYPESCRIPT = (".ts", ".mts", ".cts")

_MANIFEST = "package.json"
_STAMP = "arena-build.stamp"
"""Written last before a build, so that what is newer is the build's."""
_SCRIPTS = (".js", ".mjs", ".cjs")
_BUILD_STEP = re.compile(r"(?:(?:npm run|yarn(?: run)?|pnpm(?: run)?) (?:build|compile)|(?:npx )?tsc\b[^&]*?) *&& *")
_RUNS_A_FILE = re.compile(r"(?:npx )?(node|nodemon|ts-node(?:-esm|-dev)?|tsx|bun(?: run)?) ([^|&;<>$`]+)")
_PACKAGE = re.compile(r"((?:.*/)?node_modules)/(?:@[^/]+/)?[^/]+/package\.json")


class _Start(NamedTuple):
    """A start script that just runs a file."""

    options: tuple[str, ...]
    file: str
    arguments: tuple[str, ...]


class _NodeProject(Project):
    def files_to_build(self, tree: Tree) -> Tree:
        """With the links in `.bin` made anew, because most zip programs turn them into copies, which do not work."""
        links: Tree = {}
        for path, data in tree.items():
            if (package := _PACKAGE.fullmatch(path)) and isinstance(data, bytes) and b'"bin"' in data:
                for name, file in _commands(_object_in(data)).items():
                    link, target = f"{package[1]}/.bin/{name}", inside(posixpath.dirname(path), file)
                    if re.fullmatch(r"\w[\w.-]{0,99}", name) and isinstance(tree.get(target), bytes):
                        links[link] = link_target(link, target)
        folders = {posixpath.dirname(path) for path in tree}
        safe = {link: to for link, to in links.items() if link not in folders and posixpath.dirname(link) not in tree}
        kept = {path: content for path, content in tree.items() if not path.endswith((".tsbuildinfo", _STAMP))}
        return kept | safe | {_STAMP: b""}

    def after_build(self, recipe: Recipe, language: Language, folder: Path) -> Recipe:
        if recipe.start[:1] == (SHELL,):
            return recipe
        start = _as_start("node", recipe.start) or _Start((), relative_to(recipe.folder, recipe.file), ())
        wanted = inside(recipe.folder, start.file)
        scripts = [path for path in files_in(folder) if suffix_of(path) in _SCRIPTS and "node_modules/" not in path]
        # A script that came with the bot may be what an older source was compiled to.
        started = (folder / _STAMP).lstat().st_mtime_ns if os.path.lexists(folder / _STAMP) else 0
        made = [path for path in scripts if (folder / path).stat().st_mtime_ns > started]
        namesakes = [path for path in made if stem_of(path) in (stem_of(wanted), stem_of(recipe.file))]
        if wanted in made or (wanted == recipe.file and wanted in scripts and not (self.key == Tsc.key and namesakes)):
            script = wanted
        elif namesakes or len(made) == 1:
            script = max(namesakes or made, key=lambda path: _likeness(path, recipe.file))
            if wanted in scripts and wanted != recipe.file:
                recipe = recipe.noting(f"Its build does not make {wanted}, which `start` names. {script} runs instead.")
        elif not recipe.calls and self.key == Npm.key and wanted in scripts:  # It has no build.
            script = wanted
        else:
            raise Unusable(f"Its build made no {stem_of(wanted)}.js. Say what to run in the `start` of {_MANIFEST}.")
        return replace(recipe, start=(*start.options, as_path(relative_to(recipe.folder, script)), *start.arguments))


class Npm(_NodeProject):
    key = "npm"

    def named_programs(self, candidates: Collection[str], survey: Survey) -> Collection[str]:
        folders = {path: _folder(path, survey) for path in candidates}
        packages = {folder: _package(folder, survey) for folder in set(folders.values()) if folder is not None}
        for names in (lambda package: [_script(package, "start")], _main_files):
            if named := [
                path
                for path, folder in folders.items()
                if folder is not None and _names(" ".join(names(packages[folder])), path)
            ]:
                return named
        return ()

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        if (folder := _folder(plain.file, survey)) is None:
            return None
        package = _package(folder, survey)
        if _script(package, "build"):
            recipe = as_project(plain, self, folder, "`npm run build`")
            return _with_its_start(replace(recipe, calls=("npm",)), package, survey)
        if _has_typescript(survey.used_by(plain.file)):
            return None
        recipe = _with_its_start(as_project(plain, self, folder, ""), package, survey)
        is_plain = not folder and not recipe.notes and recipe.start in ((), (plain.file,))
        return None if is_plain else recipe

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        return ["npm", "run", "--silent", "--offline", "--no-update-notifier", "build"] if recipe.calls else []


class Tsc(_NodeProject):
    key = "tsc"

    def recipe(self, plain: Recipe, survey: Survey) -> Recipe | None:
        configured = survey.folders_with(["tsconfig.json"], plain.file)
        if not _has_typescript(survey.used_by(plain.file) if configured else [plain.file]):
            return None
        folder = configured[0] if configured else _folder(plain.file, survey) or ""
        package = _package(folder, survey)
        module = "nodenext" if package.get("type") == "module" else "commonjs"
        defaults = ["--target", "es2022", "--module", module, "--esModuleInterop", "--skipLibCheck", "--outDir"]
        options = ["--noEmit", "false"] if configured else [*defaults, BUILD_FOLDER]
        file = [] if configured else [as_path(relative_to(folder, plain.file))]
        recipe = replace(as_project(plain, self, folder, "`tsc`"), sources=(*options, *file))
        if (
            "typescript" not in json.dumps(package)
            and inside(folder, "node_modules/typescript/bin/tsc") not in survey.tree
        ):
            recipe = replace(recipe, calls=("tsc",))
        return _with_its_start(recipe, package, survey)

    def build_command(self, recipe: Recipe, tools: Tools) -> list[str]:
        # Status 2 is a complaint about types, as for Node's own when they are not installed, with the scripts written.
        # Errors of syntax have the numbers from 1000.
        script = 'said=$(tsc "$@") || { [ $? = 2 ] && ! echo "$said" | grep -q "error TS1[0-4]..:" || '
        return [SHELL, "-c", script + '{ echo "$said"; exit 1; }; }', "tsc", *recipe.sources]


def is_built(tree: Tree) -> bool:
    """Whether it has settings for a build."""
    settings = {path: data for path, data in tree.items() if path.endswith(".json") and "node_modules/" not in path}
    manifests = (data for path, data in settings.items() if posixpath.basename(path) == _MANIFEST)
    has_a_script = any(isinstance(data, bytes) and b'"build"' in data for data in manifests)
    return has_a_script or "tsconfig.json" in map(posixpath.basename, settings)


def _has_typescript(files: Collection[str]) -> bool:
    return any(suffix_of(path) in TYPESCRIPT for path in files)


def _likeness(script: str, source: str) -> int:
    """How much of their paths is the same, from the end."""
    return len(posixpath.commonprefix([posixpath.splitext(path)[0][::-1] for path in (script, source)]))


def _with_its_start(recipe: Recipe, package: dict[str, Any], survey: Survey) -> Recipe:
    if not (script := _BUILD_STEP.sub("", _script(package, "start")[:1000]).strip()):
        return recipe
    try:
        command = _RUNS_A_FILE.fullmatch(script)
        start = _as_start(command[1], shlex.split(command[2])) if command else None
    except ValueError:
        start = None
    if start is None:
        return replace(recipe, start=(SHELL, "-c", f'{script} "$@"', "sh"))
    if posixpath.normpath(start.file) == ".":
        start = start._replace(file=_main_files(package)[0] or "index.js")
    file = inside(recipe.folder, start.file)
    if any(file + suffix in survey.code.keys() - {recipe.file} for suffix in ("", *_SCRIPTS)):
        return recipe.noting(f"The `start` script of its {_MANIFEST} is not used, because {file} starts no bot.")
    return replace(recipe, start=(*start.options, start.file, *start.arguments))


def _as_start(runner: str, words: Collection[str]) -> _Start | None:
    """Options are Node's own only if it is the runner, and if they do not load TypeScript."""
    words = list(words)
    files = [word for word in words if suffix_of(word) in _SCRIPTS + TYPESCRIPT and not word.startswith("-")]
    if not (file := next(iter(files or [word for word in words if not word.startswith("-")]), None)):
        return None
    at = words.index(file)
    options = words[:at] if runner == "node" and suffix_of(file) not in TYPESCRIPT else []
    return _Start(tuple(options), file, tuple(words[at + 1 :]))


def _names(text: str, path: str) -> bool:
    """Even as the script that it is compiled to."""
    return any(stem_of(word) == stem_of(path) for word in text[:1000].split())


def _folder(file: str, survey: Survey) -> str | None:
    return next(iter(survey.folders_with([_MANIFEST], file)), None)


def _package(folder: str, survey: Survey) -> dict[str, Any]:
    return _object_in(survey.text(inside(folder, _MANIFEST)))


def _object_in(text: str | bytes) -> dict[str, Any]:
    try:
        value = json.loads(text[:100_000])
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _script(package: dict[str, Any], name: str) -> str:
    scripts = package.get("scripts")
    return _text(scripts.get(name)) if isinstance(scripts, dict) else ""


def _main_files(package: dict[str, Any]) -> list[str]:
    return [_text(package.get("main")), *_commands(package).values()]


def _commands(package: dict[str, Any]) -> dict[str, str]:
    commands = package.get("bin")
    if isinstance(commands, str):
        commands = {posixpath.basename(_text(package.get("name"))): commands}
    return {name: _text(file) for name, file in commands.items()} if isinstance(commands, dict) else {}


def _text(value: object) -> str:
    """JSON can hold what no command line can."""
    return printable(value) if isinstance(value, str) else ""
