"""Works out a bot's recipe from its files: what starts it, how it is built, and what to try if that fails."""

from collections.abc import Sequence
from dataclasses import replace

from arena.common.system.programs import READY_MADE
from arena.common.text import listing, one_line, suggestion
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import Tree
from arena.submissions.languages import kits, names
from arena.submissions.languages.entry import Ambiguous, choose_entry, defines_choose, doubts_about, rivals_of
from arena.submissions.languages.make import OWN_BUILDS
from arena.submissions.languages.recipes import recipes_for, with_what_it_leaves
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.scanner import survey_of
from arena.submissions.languages.scripts import start_script
from arena.submissions.languages.survey import Role, Survey, stem_of, suffix_of

NO_RAR = "It is a .rar archive, which arena cannot open. Submit a .zip."


def detect(tree: Tree, entry: str | None = None) -> Recipe:
    """`entry` is the file that a person has named. Raises Unusable."""
    if entry in (None, "run.sh") and (script := start_script(tree)):
        return with_what_it_leaves(script, tree)
    survey = survey_of(tree)
    if entry is not None:
        role = survey.roles[_named(entry, survey)]
        starts_nothing = role == Role.LIBRARY or (role == Role.PROGRAM and names.is_a_strategy(entry))
        if starts_nothing and defines_choose(entry, survey):
            return _with_its_kit(entry, survey)
        return _with_fallbacks(recipes_for(entry, survey))
    if strategy := _lone_strategy(survey):
        return _with_its_kit(strategy, survey)
    if not survey.roles:
        return _with_fallbacks(_in_another_language(survey))
    file = choose_entry(survey)
    recipes = [recipe.noting(*doubts_about(file, survey)) for recipe in recipes_for(file, survey)]
    return _with_fallbacks([*recipes, *_last_resorts(recipes[0].file, survey)])


def _named(entry: str, survey: Survey) -> str:
    if entry not in survey.roles:
        data = survey.tree.get(entry)
        if not (isinstance(data, bytes) and language_of(entry)):
            hint = suggestion(entry, survey.roles) or f" Its source files are: {listing(list(survey.roles)) or 'none'}."
            raise Unusable(f"Its `entry` is {one_line(entry)}, which is none of its source files.{hint}")
        survey.code[entry], survey.roles[entry] = data, Role.BOT  # It lies among the tests, say.
    return entry


def _last_resorts(file: str, survey: Survey) -> list[Recipe]:
    """If it is not certain that the file starts a bot, return the recipes of the one bot in another language.

    A bot that was passed over on purpose is never tried, because it would be graded whenever the right one fails.
    """
    if survey.roles[file] != Role.PERHAPS_BOT:
        return []
    rivals = [path for path in rivals_of(file, survey) if language_of(path) != language_of(file)]
    return recipes_for(rivals[0], survey) if len(rivals) == 1 else []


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
    recipe = recipes_for(main, survey_of(kits.completed(survey.tree, strategy, key)))[-1]
    replaced = [path for path in survey.roles if path != strategy and "/" not in path and kits.is_strategy(path, key)]
    unused = {*recipe.unused, *replaced}.intersection(survey.roles) - {strategy}
    return replace(recipe, file=strategy, with_kit=True, unused=tuple(sorted(unused)))


def _in_another_language(survey: Survey) -> list[Recipe]:
    """Its own build may still make an executable, and on Windows it may be one."""
    if recipes := [recipe for project in OWN_BUILDS if (recipe := project.recipe(Recipe("custom"), survey))]:
        return recipes
    programs = [path for path in survey.tree if "/" not in path and suffix_of(path) in READY_MADE]
    programs = [path for path in programs if stem_of(path).lower() == "run"] or programs
    if len(programs) == 1:
        return [Recipe("custom", start=(f"./{programs[0]}",), file=programs[0])]
    if not survey.tree:
        raise Unusable("It is empty. Submit the bot's source files.")
    if any(suffix_of(path) == ".rar" for path in survey.tree):
        raise Unusable(NO_RAR)
    titles = ", ".join(language.title for language in LANGUAGES.values())
    raise Unusable(
        f"It holds no source file in {titles}, and no script with a `#!` line, only {listing(sorted(survey.tree), 5)}. "
        f"Submit the source. Or add a bot.yaml that says how to start it, such as `run: python3 main.py`."
    )
