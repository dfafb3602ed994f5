"""Detect and run bots that are written in Python, on the interpreter that arena itself runs on."""

import posixpath
import re
import sys
import tomllib
from dataclasses import replace

from arena.common.text import format_list
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree, follow_links
from arena.submissions.languages import notebooks
from arena.submissions.languages.language import READY_PATTERN, Language, Tools, as_path_argument
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.python_calls import roles_by_calls
from arena.submissions.languages.python_imports import ImportResolver
from arena.submissions.languages.survey import Code, FileRole, Survey, Uses, nodes_leading_to
from arena.submissions.paths import join_path

_PACKAGE_PARENT = "arena-package"
"""For a bot whose top folder is itself a package, this folder holds a link to it under the package's name."""
_SDK_IMPORT = re.compile(rb"\barena\.sdk\b|\bfrom arena import\b")


class Python(Language):
    title = "Python"
    suffixes = (".py", notebooks.SUFFIX)
    main_pattern = re.compile(rb"__main__|stdin|input\(|^(sdk\.)?run\(", re.MULTILINE)
    interpreted = True
    follows_calls = True
    build_systems = GENERIC_BUILD_SYSTEMS
    packages_from = "python"

    def with_embedded_sources(self, tree: Tree) -> Tree:
        return notebooks.with_written_files(tree)

    def prepare_code(self, code: Code) -> Code:
        return {path: notebooks.to_script(data) if notebooks.is_notebook(path) else data for path, data in code.items()}

    def find_uses(self, code: Code, survey: Survey) -> Uses:
        imports = ImportResolver(code, survey.tree)
        return {path: imports.imports_of(path).files for path in code}

    def find_roles(self, code: Code, uses: Uses, survey: Survey) -> dict[str, FileRole]:
        protocol_users = nodes_leading_to(
            (path for path, data in code.items() if READY_PATTERN.search(data) or _SDK_IMPORT.search(data)), uses
        )
        call_roles = roles_by_calls(code, uses, _script_functions(survey))
        roles = {}
        for path, data in code.items():
            # A file that cannot be parsed counts as a bot, so that its error is shown and no other file plays instead.
            role = call_roles.get(path, FileRole.BOT if self.main_pattern.search(data) else FileRole.LIBRARY)
            roles[path] = FileRole.PERHAPS_BOT if role == FileRole.BOT and path not in protocol_users else role
        return roles

    def make_recipe(self, base: Recipe, code: Code, survey: Survey) -> Recipe:
        """Run a script directly, with the folders that its imports need. Run a module of a package with `-m`."""
        file = base.file
        if notebooks.is_notebook(file):
            base = replace(base, entry=notebooks.script_name(file), built_with="its code cells, joined into a script")
        elif source_notebooks := _generating_notebooks(survey.files_used_by(file), survey):
            base = replace(base, built_with=f"the `%%writefile` cells of {format_list(source_notebooks)}")
        base = base.with_notes(*_notebook_mismatch_warnings(survey.files_used_by(file), survey)[:3])
        imports = ImportResolver(
            {path: survey.analysed_code.get(path, b"") for path in sorted(survey.files_used_by(file))}, survey.tree
        )
        roots = {root for path in imports.code for root in imports.imports_of(path).roots}
        function = _script_functions(survey).get(file) if b"__main__" not in code[file] else None
        if not (function or imports.imports_of(file).is_relative):
            # Python searches beside the file that a link leads to.
            return _with_import_roots(
                base, roots - {posixpath.dirname(follow_links(survey.tree, file) or file)}, imports
            )
        root, module = imports.module_of(file)
        start = ("-c", f"import {module} as bot; raise SystemExit(bot.{function}())") if function else ("-m", module)
        return _with_import_roots(replace(base, start=start), roots | {root}, imports)

    def files_used(self, recipe: Recipe, survey: Survey) -> set[str]:
        used = survey.files_used_by(recipe.file)
        return {*used, *_generating_notebooks(used, survey)}

    def files_to_build(self, recipe: Recipe, tree: Tree, tools: Tools) -> Tree:
        if notebooks.is_notebook(recipe.file) and isinstance(notebook := tree.get(recipe.file), bytes):
            tree = tree | {recipe.entry: notebooks.to_script(notebook)}
        if recipe.package:
            tree = tree | {f"{_PACKAGE_PARENT}/{recipe.package}": ".."}
        return tree

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return [sys.executable, *(recipe.start or [as_path_argument(recipe.entry)])]

    def search_paths(self, recipe: Recipe) -> dict[str, list[str]]:
        return {"PYTHONPATH": list(recipe.paths)}


LANGUAGE = Python()


def _generating_notebooks(files: set[str], survey: Survey) -> list[str]:
    """Return the notebooks that generated any of these files."""
    generators = []
    for path, data in survey.code.items():
        if notebooks.is_notebook(path):
            written = notebooks.files_written_by(path, data)
            if any(name in files and survey.code[name] == text for name, text in written.items()):
                generators.append(path)
    return generators


def _notebook_mismatch_warnings(files: set[str], survey: Survey) -> list[str]:
    """Return a warning for each of these files that differs from what a notebook would write under its name."""
    warnings = []
    for path, data in survey.code.items():
        if not notebooks.is_notebook(path):
            continue
        for name, text in notebooks.files_written_by(path, data).items():
            if name in files and survey.code[name].split() != text.split():
                warnings.append(f"It uses {name} as it was sent, which differs from what {path} writes.")
    return warnings


def _with_import_roots(recipe: Recipe, roots: set[str], imports: ImportResolver) -> Recipe:
    """Put the import roots on the recipe's search path. The root ".." means that the bot's folder is a package."""
    paths = sorted(_PACKAGE_PARENT if root == ".." else (root or ".") for root in roots)
    return replace(recipe, paths=tuple(paths[:20]), package=imports.package if ".." in roots else "")


def _script_functions(survey: Survey) -> dict[str, str]:
    """Map each file to the function in it that a pyproject.toml declares as a command."""
    commands = {}
    for manifest in [path for path in survey.tree if posixpath.basename(path) == "pyproject.toml"][:5]:
        try:
            project = tomllib.loads(survey.read_text(manifest)[:50_000])
            scripts = project.get("project", {}).get("scripts") or project["tool"]["poetry"]["scripts"]
            targets = [re.fullmatch(r"([\w.]+):(\w+)", target.replace(" ", "")) for target in scripts.values()]
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
            continue
        for target in filter(None, targets):
            for root in (posixpath.dirname(manifest), join_path(posixpath.dirname(manifest), "src")):
                for ending in (".py", "/__init__.py"):
                    commands[join_path(root, target[1].replace(".", "/") + ending)] = target[2]
    return commands
