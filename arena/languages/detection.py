"""Works out a bot's recipe from its files: what starts it, how it is built, and what to try if that fails."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from arena.bots.spec import Recipe, Unusable
from arena.bots.tree import Tree, followed
from arena.languages import kits, names
from arena.languages.entry import Ambiguous, choose_entry, defines_choose, doubts_about, rivals_of
from arena.languages.first_release import recipe_then
from arena.languages.make import OWN_BUILDS
from arena.languages.native import Native
from arena.languages.registry import LANGUAGES, language_of
from arena.languages.scripts import script_recipe, start_script
from arena.languages.survey import Code, Role, Survey, is_within, suffix_of
from arena.languages.surveying import survey_of, through_links
from arena.text import listing, one_line, suggestion

NO_RAR = "It is a .rar archive, which arena cannot open. Submit a .zip."

_BUILD_FILES = (
    "Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "build.sh", "compile.sh", "Cargo.toml", "meson.build",
    "SConstruct", "build.xml",
)  # fmt: skip
_SET_BUILD = "If the bot needs that, set `build` in a bot.yaml."
_NOT_RUN = f"is not run. {_SET_BUILD}"
_COMPILES = re.compile(r"\.(java|c|cpp|cc|cxx|rs|go|cs)\b|\b(make|cmake|cargo|go (run|build)|dotnet (run|build))\b")
_MOST_UNUSED = 200


def detect(tree: Tree, entry: str | None = None) -> Recipe:
    """`entry` is the file that a person has named. Raises Unusable."""
    if entry in (None, "run.sh") and (script := start_script(tree)):
        return with_what_it_leaves(script, tree)
    survey = survey_of(tree)
    if entry is not None:
        if survey.roles[_named(entry, survey)] < Role.PERHAPS_BOT and defines_choose(entry, survey):
            return _with_its_kit(entry, survey)
        return _with_fallbacks(_recipes(entry, survey))
    if strategy := _lone_strategy(survey):
        return _with_its_kit(strategy, survey)
    if not survey.roles:
        return _with_fallbacks(_in_another_language(survey))
    file = choose_entry(survey)
    recipes = [recipe.noting(*doubts_about(file, survey)) for recipe in _recipes(file, survey)]
    return _with_fallbacks([*recipes, *_last_resorts(recipes, survey)])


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
        unused = [path for path in _unused(survey.used_by(recipe.file), survey) if suffix_of(path) in language.suffixes]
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


def _named(entry: str, survey: Survey) -> str:
    if entry not in survey.roles:
        data = survey.tree.get(entry)
        if not (isinstance(data, bytes) and language_of(entry)):
            hint = suggestion(entry, survey.roles) or f" Its source files are: {listing(list(survey.roles)) or 'none'}."
            raise Unusable(f"Its `entry` is {one_line(entry)}, which is none of its source files.{hint}")
        survey.code[entry], survey.roles[entry] = data, Role.BOT  # It lies among the tests, say.
    return entry


def _recipes(file: str, survey: Survey) -> list[Recipe]:
    """Its own builds first, and then the language's."""
    if (key := language_of(file)) is None:
        others = (
            path for path in survey.roles if path != file and posixpath.basename(path).encode() not in survey.code[file]
        )
        return [replace(script_recipe(file, survey.code[file]), unused=tuple(others)[:_MOST_UNUSED])]
    language = LANGUAGES[key]
    bare = Recipe(key, file, file=file, built_with=language.built_with)
    plain = language.recipe(bare, _its_version(file, survey), survey)
    plain = replace(plain, unused=_unused(language.files_used(plain, survey), survey))
    # A script's Makefile is for its tests and tools, unless there is something to compile.
    has_compiled_part = any(isinstance(LANGUAGES.get(language_of(path) or ""), Native) for path in survey.code)
    own = [
        recipe
        for project in language.projects
        if (recipe := project.recipe(plain, survey))
        and not (language.interpreted and project in OWN_BUILDS and (recipe.folder or not has_compiled_part))
    ]
    return [*own, plain] if own else [_noting_build_files(plain, survey.tree)]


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


def _unused(used: Collection[str], survey: Survey) -> tuple[str, ...]:
    tree = survey.tree
    real = {followed(tree, path) for path in used}
    files = (path for path in sorted(survey.roles) if isinstance(tree.get(path), bytes) and survey.code[path].strip())
    return tuple(path for path in files if path not in real)[:_MOST_UNUSED]


def _noting_build_files(recipe: Recipe, tree: Tree) -> Recipe:
    if ignored := [name for name in _BUILD_FILES if name in tree]:
        return recipe.noting(f"Its {listing(ignored)} {_NOT_RUN}")
    return recipe


def _last_resorts(recipes: Sequence[Recipe], survey: Survey) -> list[Recipe]:
    """Never a bot that was passed over on purpose: it would be graded whenever the right one fails."""
    file, resorts = recipes[0].file, []
    if survey.roles[file] == Role.PERHAPS_BOT:
        rivals = [path for path in rivals_of(file, survey) if language_of(path) != language_of(file)]
        resorts += _recipes(rivals[0], survey) if len(rivals) == 1 else []
    then = recipe_then(survey.tree | through_links(survey.tree))
    if then and (then.file == file or survey.roles.get(then.file, Role.LIBRARY) < Role.BOT):
        plain = recipes[-1]
        if (then.entry, set(then.sources), "", (), ()) != (
            plain.entry,
            set(plain.sources),
            plain.folder,
            plain.start,
            plain.paths,
        ):
            resorts.append(replace(then, unused=_unused(survey.used_by(then.file, *then.sources), survey)))
    return resorts


def _with_fallbacks(recipes: Sequence[Recipe]) -> Recipe:
    first, *others = recipes
    return replace(first, fallback=_with_fallbacks(others)) if others else first


def _lone_strategy(survey: Survey) -> str | None:
    """A kit's strategy, sent without a file that starts it."""
    if max(survey.roles.values(), default=Role.BOT) >= Role.PERHAPS_BOT:
        return None
    found = [path for path in survey.roles if names.is_a_strategy(path) and defines_choose(path, survey)]
    found = [path for path in found if not any(names.is_aside_from(path, other) for other in found[:50])]
    helpers = {path for file in found[:50] for path in survey.used_by(file) - {file}}
    found = [path for path in found if path not in helpers] or found
    if not found or any(names.entry_rank(path) == 0 for path in survey.roles):
        return None
    if len({survey.code[path] for path in found}) > 1:
        raise Ambiguous(f"Which strategy is meant: {listing(found)}?", max(found))
    return min(found, key=len)


def _with_its_kit(strategy: str, survey: Survey) -> Recipe:
    key = language_of(strategy)
    assert key is not None
    main = choose_entry(survey_of(kits.kit_tree(key)))
    recipe = _recipes(main, survey_of(kits.completed(survey.tree, strategy, key)))[-1]
    replaced = [path for path in survey.roles if path != strategy and "/" not in path and kits.is_strategy(path, key)]
    unused = {*recipe.unused, *replaced}.intersection(survey.roles) - {strategy}
    return replace(recipe, file=strategy, with_kit=True, unused=tuple(sorted(unused)))


def _in_another_language(survey: Survey) -> list[Recipe]:
    """Its own build may still make an executable."""
    if recipes := [recipe for project in OWN_BUILDS if (recipe := project.recipe(Recipe("custom"), survey))]:
        return recipes
    if not survey.tree:
        raise Unusable("It is empty. Submit the bot's source files.")
    if any(suffix_of(path) == ".rar" for path in survey.tree):
        raise Unusable(NO_RAR)
    titles = ", ".join(language.title for language in LANGUAGES.values())
    raise Unusable(
        f"It holds no source file in {titles}, and no script with a `#!` line, only {listing(sorted(survey.tree), 5)}. "
        f"Submit the source. Or add a bot.yaml that says how to start it, such as `run: python3 main.py`."
    )
