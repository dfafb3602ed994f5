"""The ways to build and start a bot whose entry point is known, and what each leaves unused."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import replace

from arena.common.text import listing
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree, followed
from arena.submissions.languages import names
from arena.submissions.languages.entry import rivals_of
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.native import Native
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scanner import survey_of
from arena.submissions.languages.scripts import script_recipe
from arena.submissions.languages.survey import Code, Survey, is_within, suffix_of

_BUILD_FILES = (
    "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "build.sh", "compile.sh", "Cargo.toml", "meson.build",
    "SConstruct", "build.xml",
)  # fmt: skip
_SET_BUILD = "If the bot needs that, set `build` in a bot.yaml."
_NOT_RUN = f"is not run. {_SET_BUILD}"
_COMPILES = re.compile(r"\.(java|c|cpp|cc|cxx|rs|go|cs)\b|\b(make|cmake|cargo|go (run|build)|dotnet (run|build))\b")
_MOST_UNUSED = 200


def recipes_for(file: str, survey: Survey) -> list[Recipe]:
    """Its own builds first, and then the language's."""
    if (key := language_of(file)) is None:
        others = (
            path for path in survey.roles if path != file and posixpath.basename(path).encode() not in survey.code[file]
        )
        return [replace(script_recipe(file, survey.code[file]), unused=tuple(others)[:_MOST_UNUSED])]
    language = LANGUAGES[key]
    bare = Recipe(key, file, file=file, built_with=language.built_with)
    plain = language.recipe(bare, _its_version(file, survey), survey)
    plain = replace(plain, unused=unused_beside(language.files_used(plain, survey), survey))
    # A script's Makefile is for its tests and tools, unless there is something to compile.
    has_compiled_part = any(isinstance(LANGUAGES.get(language_of(path) or ""), Native) for path in survey.code)
    own = [
        recipe
        for project in language.projects
        if (recipe := project.recipe(plain, survey))
        and not (language.interpreted and project in OWN_BUILDS and (recipe.folder or not has_compiled_part))
    ]
    return [*own, plain] if own else [_noting_build_files(plain, survey.tree)]


def built_by(command: str, recipe: Recipe) -> Recipe:
    """With a `build` that a person wrote in place of the one detected. Raises Unusable."""
    while recipe.project and recipe.fallback:
        recipe = recipe.fallback
    if recipe.project or (recipe.language != "custom" and not LANGUAGES[recipe.language].interpreted):
        raise Unusable("It has a `build` but no `run`. Add the command that starts it, such as `run: ./bot`.")
    notes = tuple(note for note in recipe.notes if _NOT_RUN not in note)
    fallback = recipe.fallback
    is_script = fallback is not None and not fallback.project and fallback.language in ("python", "javascript")
    return replace(
        recipe, build=command, notes=notes, fallback=built_by(command, fallback) if fallback and is_script else None
    )


def with_what_it_leaves(recipe: Recipe, tree: Tree) -> Recipe:
    """For a bot with its own `run`: the scripts that it does not import, and what nothing compiles."""
    survey, unused = survey_of(tree), []
    language = LANGUAGES.get(language_of(recipe.file) or "")
    if language and language.interpreted and recipe.file in survey.roles:
        unused = [
            path for path in unused_beside(survey.used_by(recipe.file), survey) if suffix_of(path) in language.suffixes
        ]
    if recipe.build is not None:
        return replace(recipe, unused=tuple(unused))
    commands = f"{recipe.run}\n{survey.text(recipe.file)}"
    compiled = [path for path in survey.roles if (key := language_of(path)) and not LANGUAGES[key].interpreted]
    if compiled and not _COMPILES.search(commands):
        unused += compiled
        recipe = recipe.noting(
            f"Nothing compiles {listing(compiled, 3)}, so a program that came with it may be older. {_SET_BUILD}"
        )
    return replace(recipe, unused=tuple(sorted(unused))[:_MOST_UNUSED])


def unused_beside(used: Collection[str], survey: Survey) -> tuple[str, ...]:
    tree = survey.tree
    real = {followed(tree, path) for path in used}
    files = (path for path in sorted(survey.roles) if isinstance(tree.get(path), bytes) and survey.code[path].strip())
    return tuple(path for path in files if path not in real)[:_MOST_UNUSED]


def _its_version(file: str, survey: Survey) -> Code:
    """Its language's code, without the other versions that came with it."""
    used, key = survey.used_by(file), language_of(file)
    theirs = {folder for folder in map(posixpath.dirname, rivals_of(file, survey)[:50]) if not is_within(file, folder)}
    originals = {names.original_of(path): path for path in sorted(used)}

    def is_another_version(path: str) -> bool:
        is_a_copy = names.is_a_copy_of(path, originals.get(names.original_of(path), ""))
        is_aside = (names.is_aside_from(path, file) or names.is_a_strategy(path)) and any(
            names.is_named_after(path, own) for own in sorted(used)[:50]
        )
        return is_a_copy or is_aside or any(is_within(path, folder) for folder in theirs)

    own = (path for path in survey.code if language_of(path) == key)
    return {path: survey.code[path] for path in own if path in used or not is_another_version(path)}


def _noting_build_files(recipe: Recipe, tree: Tree) -> Recipe:
    if ignored := [name for name in _BUILD_FILES if name in tree]:
        return recipe.noting(f"Its {listing(ignored)} {_NOT_RUN}")
    return recipe
