"""List the ways to build and start a bot whose entry point is known, and the files that each way leaves unused."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import replace

from arena.common.text import format_list
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import Tree, follow_links
from arena.submissions.languages import names
from arena.submissions.languages.entry_point import other_entry_points
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.native import NativeLanguage
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scanner import scan_files
from arena.submissions.languages.scripts import script_recipe
from arena.submissions.languages.survey import Code, Survey
from arena.submissions.paths import is_within, suffix_of

_BUILD_FILES = (
    "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "build.sh", "compile.sh", "Cargo.toml", "meson.build",
    "SConstruct", "build.xml",
)  # fmt: skip
_SET_BUILD_HINT = "If the bot needs that, set `build` in a bot.yaml."
_NOT_RUN_NOTE = f"is not run. {_SET_BUILD_HINT}"
_COMPILE_COMMAND = re.compile(
    r"\.(java|kt|c|cpp|cc|cxx|rs|go|cs)\b"
    r"|\b(make|gradlew?|mvnw?|kotlinc|cmake|cargo|go (run|build)|dotnet (run|build))\b"
)
_MAX_UNUSED_FILES = 200


def recipes_for(file: str, survey: Survey) -> list[Recipe]:
    """Return the recipes to try for an entry point: the author's build systems first, then the language's default."""
    key = language_of(file)
    if key is None:
        script = survey.code[file]
        unused = [path for path in survey.roles if path != file and posixpath.basename(path).encode() not in script]
        return [replace(script_recipe(file, script), unused=tuple(unused[:_MAX_UNUSED_FILES]))]
    language = LANGUAGES[key]
    base = Recipe(key, file, file=file, built_with=language.built_with)
    default = language.make_recipe(base, _code_of_chosen_version(file, survey), survey)
    default = replace(default, unused=find_unused_files(language.files_used(default, survey), survey))
    has_compiled_part = any(isinstance(LANGUAGES.get(language_of(path) or ""), NativeLanguage) for path in survey.code)
    recipes = []
    for build_system in language.build_systems:
        recipe = build_system.make_recipe(default, survey)
        if not recipe:
            continue
        # A script's Makefile is for its tests and tools, unless it is at the top and there is something to compile.
        if language.interpreted and build_system in GENERIC_BUILD_SYSTEMS and (recipe.folder or not has_compiled_part):
            continue
        recipes.append(recipe)
    return [*recipes, default] if recipes else [_with_ignored_build_note(default, survey.tree)]


def with_build_command(command: str, recipe: Recipe) -> Recipe:
    """Return the recipe with a custom `build` command instead of the detected build.

    Raise UnusableBotError if the bot then also needs a `run` command.
    """
    while recipe.project and recipe.fallback:
        recipe = recipe.fallback
    if recipe.project or (recipe.language != "custom" and not LANGUAGES[recipe.language].interpreted):
        raise UnusableBotError("It has a `build` but no `run`. Add the command that starts it, such as `run: ./bot`.")
    notes = tuple(note for note in recipe.notes if _NOT_RUN_NOTE not in note)
    fallback = None
    if recipe.fallback and not recipe.fallback.project and recipe.fallback.language in ("python", "javascript"):
        fallback = with_build_command(command, recipe.fallback)
    return replace(recipe, build=command, notes=notes, fallback=fallback)


def with_unused_files(recipe: Recipe, tree: Tree) -> Recipe:
    """Record the unused files of a bot that has a custom `run` command.

    These are the scripts that its entry point does not import, and the source files that nothing compiles.
    """
    survey = scan_files(tree)
    unused = []
    language = LANGUAGES.get(language_of(recipe.file) or "")
    if language and language.interpreted and recipe.file in survey.roles:
        unused = [
            path
            for path in find_unused_files(survey.files_used_by(recipe.file), survey)
            if suffix_of(path) in language.suffixes
        ]
    if recipe.build is not None:
        return replace(recipe, unused=tuple(unused))
    compiled = [path for path in survey.roles if (key := language_of(path)) and not LANGUAGES[key].interpreted]
    if compiled and not compiles_at_start(recipe, survey):
        unused += compiled
        recipe = recipe.with_notes(
            f"Nothing compiles {format_list(compiled, 3)}, so a program that came with it may be older. "
            f"{_SET_BUILD_HINT}"
        )
    return replace(recipe, unused=tuple(sorted(unused))[:_MAX_UNUSED_FILES])


def compiles_at_start(recipe: Recipe, survey: Survey) -> bool:
    """Return whether a bot's own start command or script calls a compiler, and no build comes before it."""
    return recipe.build is None and bool(_COMPILE_COMMAND.search(f"{recipe.run}\n{survey.read_text(recipe.file)}"))


def find_unused_files(used: Collection[str], survey: Survey) -> tuple[str, ...]:
    """Return the source files that are not among `used`, without links and empty files."""
    tree = survey.tree
    used_targets = {follow_links(tree, path) for path in used}
    files = (path for path in sorted(survey.roles) if isinstance(tree.get(path), bytes) and survey.code[path].strip())
    return tuple(path for path in files if path not in used_targets)[:_MAX_UNUSED_FILES]


def _code_of_chosen_version(file: str, survey: Survey) -> Code:
    """Return the code in the entry point's language, without the other versions of the bot that were sent with it."""
    used = survey.files_used_by(file)
    key = language_of(file)
    other_bots = other_entry_points(file, survey)[:50]
    other_bot_folders = {folder for folder in map(posixpath.dirname, other_bots) if not is_within(file, folder)}
    originals = {names.without_copy_mark(path): path for path in sorted(used)}

    def is_another_version(path: str) -> bool:
        is_copy = names.is_copy_of(path, originals.get(names.without_copy_mark(path), ""))
        is_variant = (names.is_secondary_to(path, file) or names.has_strategy_name(path)) and any(
            names.is_named_after(path, used_file) for used_file in sorted(used)[:50]
        )
        return is_copy or is_variant or any(is_within(path, folder) for folder in other_bot_folders)

    paths = (path for path in survey.code if language_of(path) == key)
    return {path: survey.code[path] for path in paths if path in used or not is_another_version(path)}


def _with_ignored_build_note(recipe: Recipe, tree: Tree) -> Recipe:
    if ignored := [name for name in _BUILD_FILES if name in tree]:
        return recipe.with_notes(f"Its {format_list(ignored)} {_NOT_RUN_NOTE}")
    return recipe
