"""Python, on the interpreter that arena itself runs on."""

import posixpath
import re
import sys
import tomllib
from dataclasses import replace

from arena.common.text import listing
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree, followed
from arena.submissions.languages import notebooks
from arena.submissions.languages.language import READY, Language, Tools, as_path
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.python_calls import roles_by_calls
from arena.submissions.languages.python_imports import Imports
from arena.submissions.languages.survey import Code, Role, Survey, Uses, inside, leading_to

_PACKAGE_HOME = "arena-package"
"""Holds a link to the bot's own folder, for a bot that is itself a package."""
_SDK = re.compile(rb"\barena\.sdk\b|\bfrom arena import\b")


class Python(Language):
    title = "Python"
    suffixes = (".py", notebooks.SUFFIX)
    starts = re.compile(rb"__main__|stdin|input\(|^(sdk\.)?run\(", re.MULTILINE)
    interpreted = True
    follows_calls = True
    projects = OWN_BUILDS
    packages_from = "python"

    def as_built(self, tree: Tree) -> Tree:
        return notebooks.with_their_files(tree)

    def readable(self, code: Code) -> Code:
        return {path: notebooks.script_of(data) if notebooks.is_notebook(path) else data for path, data in code.items()}

    def uses(self, code: Code, survey: Survey) -> Uses:
        imports = Imports(code)
        return {path: imports.of(path).files for path in code}

    def roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, Role]:
        speak = leading_to((path for path, data in code.items() if READY.search(data) or _SDK.search(data)), uses)
        by_calls = roles_by_calls(code, uses, _commands(survey))
        roles = {}
        for path, data in code.items():
            # What cannot be parsed counts as a bot, so that its error is shown and no other file plays in its place.
            role = by_calls.get(path, Role.BOT if self.starts.search(data) else Role.LIBRARY)
            roles[path] = Role.PERHAPS_BOT if role == Role.BOT and path not in speak else role
        return roles

    def recipe(self, bare: Recipe, own: Code, survey: Survey) -> Recipe:
        """A script runs as it is, with the folders that its imports need. A package's module runs as one."""
        file = bare.file
        if notebooks.is_notebook(file):
            bare = replace(bare, entry=notebooks.script_name(file), built_with="its code cells, joined into a script")
        elif writers := _notebooks_behind(survey.used_by(file), survey):
            bare = replace(bare, built_with=f"the `%%writefile` cells of {listing(writers)}")
        bare = bare.noting(*_files_written_otherwise(survey.used_by(file), survey)[:3])
        imports = Imports({path: survey.readable.get(path, b"") for path in sorted(survey.used_by(file))})
        roots = {root for path in imports.code for root in imports.of(path).roots}
        function = _commands(survey).get(file) if b"__main__" not in own[file] else None
        if not (function or imports.of(file).is_relative):
            # Python searches beside the file that a link leads to.
            return _with_roots(bare, roots - {posixpath.dirname(followed(survey.tree, file) or file)}, imports)
        root, module = imports.module_of(file)
        start = ("-c", f"import {module} as bot; raise SystemExit(bot.{function}())") if function else ("-m", module)
        return _with_roots(replace(bare, start=start), roots | {root}, imports)

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        used = survey.used_by(recipe.file)
        return {*used, *_notebooks_behind(used, survey)}

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if notebooks.is_notebook(recipe.file) and isinstance(notebook := tree.get(recipe.file), bytes):
            tree = tree | {recipe.entry: notebooks.script_of(notebook)}
        return tree | {f"{_PACKAGE_HOME}/{recipe.package}": ".."} if recipe.package else tree

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [sys.executable, *(recipe.start or [as_path(recipe.entry)])]

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        return {"PYTHONPATH": list(recipe.paths)}


LANGUAGE = Python()


def _notebooks_behind(files: set[str], survey: Survey) -> list[str]:
    """Those that wrote one of these."""
    return [
        path
        for path, data in survey.code.items()
        if notebooks.is_notebook(path)
        and any(
            name in files and survey.code[name] == text for name, text in notebooks.files_written_by(path, data).items()
        )
    ]


def _files_written_otherwise(files: set[str], survey: Survey) -> list[str]:
    return [
        f"It uses {name} as it was sent, which differs from what {path} writes."
        for path, data in survey.code.items()
        if notebooks.is_notebook(path)
        for name, text in notebooks.files_written_by(path, data).items()
        if name in files and survey.code[name].split() != text.split()
    ]


def _with_roots(recipe: Recipe, roots: set[str], imports: Imports) -> Recipe:
    paths = tuple(sorted(_PACKAGE_HOME if root == ".." else root or "." for root in roots))[:20]
    return replace(recipe, paths=paths, package=imports.package if ".." in roots else "")


def _commands(survey: Survey) -> dict[str, str]:
    """By file: the function that pyproject.toml makes a command of."""
    commands = {}
    for settings in [path for path in survey.tree if posixpath.basename(path) == "pyproject.toml"][:5]:
        try:
            project = tomllib.loads(survey.text(settings)[:50_000])
            scripts = project.get("project", {}).get("scripts") or project["tool"]["poetry"]["scripts"]
            targets = [re.fullmatch(r"([\w.]+):(\w+)", target.replace(" ", "")) for target in scripts.values()]
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
            continue
        for target in filter(None, targets):
            for home in (posixpath.dirname(settings), inside(posixpath.dirname(settings), "src")):
                for end in (".py", "/__init__.py"):
                    commands[inside(home, target[1].replace(".", "/") + end)] = target[2]
    return commands
