"""Work out a bot's recipe from its files: its entry point, how it is built, and what to try if that fails."""

from collections.abc import Sequence
from dataclasses import replace

from arena.common.system.programs import PROGRAM_SUFFIXES
from arena.common.text import did_you_mean, format_list, one_line
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import Tree
from arena.submissions.languages import kits, names
from arena.submissions.languages.entry_point import (
    AmbiguousBotError,
    choose_entry_point,
    defines_choose,
    entry_point_warnings,
    other_entry_points,
)
from arena.submissions.languages.make import GENERIC_BUILD_SYSTEMS
from arena.submissions.languages.recipes import compiles_at_start, recipes_for, with_unused_files
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scanner import scan_files
from arena.submissions.languages.scripts import shell_script_recipe
from arena.submissions.languages.survey import FileRole, Survey
from arena.submissions.paths import stem_of, suffix_of

RAR_REFUSAL = "It is a .rar archive, which arena cannot open. Submit a .zip."


def detect_recipe(tree: Tree, entry: str | None = None) -> Recipe:
    """Return the recipe for a bot's files, with its fallbacks. Raise UnusableBotError if none can be found.

    `entry` is the entry point, if the league or the author has named one.
    """
    if entry in (None, "run.sh") and (script := shell_script_recipe(tree)):
        return _chain_fallbacks([with_unused_files(script, tree), *_recipes_instead_of_script(script, tree)])
    survey = scan_files(tree)
    if entry is not None:
        _register_entry_point(entry, survey)
        role = survey.roles[entry]
        starts_nothing = role == FileRole.LIBRARY or (role == FileRole.PROGRAM and names.has_strategy_name(entry))
        if starts_nothing and defines_choose(entry, survey):
            return _lone_strategy_recipe(entry, survey)
        return _chain_fallbacks(recipes_for(entry, survey))
    if strategy := _find_lone_strategy(survey):
        return _lone_strategy_recipe(strategy, survey)
    if not survey.roles:
        return _chain_fallbacks(_recipes_without_source(survey))
    file = choose_entry_point(survey)
    recipes = [recipe.with_notes(*entry_point_warnings(file, survey)) for recipe in recipes_for(file, survey)]
    return _chain_fallbacks([*recipes, *_recipes_in_other_language(recipes[0].file, survey)])


def _recipes_instead_of_script(script: Recipe, tree: Tree) -> list[Recipe]:
    """Return the recipes for the source that a start script compiles, if it is clear which bot that is.

    Such a script usually fails, because a bot cannot write in its folder and has little time to start.
    """
    if not compiles_at_start(script, Survey(tree)):
        return []
    survey = scan_files({path: content for path, content in tree.items() if path != script.file})
    if not survey.roles:
        return []
    try:
        file = choose_entry_point(survey)
    except UnusableBotError:
        return []
    language = LANGUAGES.get(language_of(file) or "")
    if language is None or language.interpreted or other_entry_points(file, survey):
        return []
    return recipes_for(file, survey)


def _register_entry_point(entry: str, survey: Survey) -> None:
    """Add a named entry point to the survey if the scan skipped it, for example because it is among the tests.

    Raise UnusableBotError if it is not a source file.
    """
    if entry in survey.roles:
        return
    data = survey.tree.get(entry)
    if not (isinstance(data, bytes) and language_of(entry)):
        hint = (
            did_you_mean(entry, survey.roles) or f" Its source files are: {format_list(list(survey.roles)) or 'none'}."
        )
        raise UnusableBotError(f"Its `entry` is {one_line(entry)}, which is not one of its source files.{hint}")
    survey.code[entry] = data
    survey.roles[entry] = FileRole.BOT


def _recipes_in_other_language(file: str, survey: Survey) -> list[Recipe]:
    """If it is not certain that the file starts a bot, return the recipes of the one bot in another language.

    A bot that was skipped on purpose is never tried, because it would be graded whenever the right one fails.
    """
    if survey.roles[file] != FileRole.PERHAPS_BOT:
        return []
    other_bots = [path for path in other_entry_points(file, survey) if language_of(path) != language_of(file)]
    return recipes_for(other_bots[0], survey) if len(other_bots) == 1 else []


def _chain_fallbacks(recipes: Sequence[Recipe]) -> Recipe:
    first, *others = recipes
    return replace(first, fallback=_chain_fallbacks(others)) if others else first


def _find_lone_strategy(survey: Survey) -> str | None:
    """Return the strategy file of a starter kit, if it was sent without a file that starts it."""
    if max(survey.roles.values(), default=FileRole.BOT) >= FileRole.PERHAPS_BOT:
        return None
    strategies = [path for path in survey.roles if names.has_strategy_name(path) and defines_choose(path, survey)]
    strategies = [
        path for path in strategies if not any(names.is_secondary_to(path, other) for other in strategies[:50])
    ]
    helpers = {path for file in strategies[:50] for path in survey.files_used_by(file) - {file}}
    strategies = [path for path in strategies if path not in helpers] or strategies
    if not strategies or any(names.entry_rank(path) == 0 for path in survey.roles):
        return None
    if len({survey.code[path] for path in strategies}) > 1:
        raise AmbiguousBotError(f"Which strategy is meant: {format_list(strategies)}?", max(strategies))
    return min(strategies, key=len)


def recipe_with_kit(strategy: str, tree: Tree, game_kits: kits.Kits) -> Recipe:
    """Return the recipe of the bot that a strategy file makes together with the rest of the starter kit."""
    key = language_of(strategy)
    assert key is not None
    main = choose_entry_point(scan_files({**game_kits.tree(key)}))
    return recipes_for(main, scan_files(kits.complete_with_kit(tree, strategy, key, game_kits)))[-1]


def _lone_strategy_recipe(strategy: str, survey: Survey) -> Recipe:
    """Return the recipe that adds the rest of the starter kit to a strategy file."""
    recipe = recipe_with_kit(strategy, survey.tree, kits.default_kits())
    key = recipe.language
    replaced = [path for path in survey.roles if path != strategy and "/" not in path and kits.is_strategy(path, key)]
    unused = {*recipe.unused, *replaced}.intersection(survey.roles) - {strategy}
    return replace(recipe, file=strategy, with_kit=True, unused=tuple(sorted(unused)))


def _recipes_without_source(survey: Survey) -> list[Recipe]:
    """Return the recipes for a bot with no source files in a supported language, or raise UnusableBotError.

    Its own build may still produce an executable, and on Windows the submission may itself be one.
    """
    recipes = [recipe for system in GENERIC_BUILD_SYSTEMS if (recipe := system.make_recipe(Recipe("custom"), survey))]
    if recipes:
        return recipes
    programs = [path for path in survey.tree if "/" not in path and suffix_of(path) in PROGRAM_SUFFIXES]
    programs = [path for path in programs if stem_of(path).lower() == "run"] or programs
    if len(programs) == 1:
        return [Recipe("custom", start=(f"./{programs[0]}",), file=programs[0])]
    if not survey.tree:
        raise UnusableBotError("It is empty. Submit the bot's source files.")
    if any(suffix_of(path) == ".rar" for path in survey.tree):
        raise UnusableBotError(RAR_REFUSAL)
    titles = ", ".join(language.title for language in LANGUAGES.values())
    raise UnusableBotError(
        f"It holds no source file in {titles}, and no script with a `#!` line, only "
        f"{format_list(sorted(survey.tree), 5)}. If that is the whole bot, add a bot.yaml that says how to start it, "
        "such as `run: python3 main.py`."
    )
