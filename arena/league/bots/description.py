"""Tell a bot's author what ran: which file, how it was built, and which files were not used."""

from collections.abc import Sequence

from arena.common.text import format_list, one_line
from arena.league.bots.spec import Program, Recipe

_MAX_FAILURE_LINES = 8
_FELL_BACK = "did not work here, so arena fell back on another way"
"""Stored recipes are searched for these words, so they must not change."""


def describe_program(program: Program) -> list[str]:
    """Return lines that describe the program's entry point, build, packages, unused files and notes.

    The list is empty for a built-in bot, and for a bot that was not recognised.
    """
    recipe = program.recipe
    if recipe.language in ("builtin", "unknown"):
        return []
    entry_point = one_line(recipe.file[:500]) if recipe.file else "the program that it builds or names"
    if recipe.with_kit:
        entry_point += ", with the starter kit's other files"
    if recipe.run and recipe.run.removeprefix("sh ").strip("'") != f"./{recipe.file}":
        entry_point += f", by `{one_line(recipe.run[:200])}`"
    lines = [f"Entry point: {entry_point}. Build: {describe_build(program) or 'none'}."]
    if packages := package_names(program):
        lines.append(f"Packages: {format_list(packages)}.")
    if recipe.unused:
        lines.append(f"Not used: {format_list(recipe.unused, 20)}.")
    return [*lines, *recipe.notes]


def with_program_description(failure: str, program: Program) -> str:
    """Return the failure message, followed by the description of the program."""
    return "\n".join([failure, *describe_program(program)])


def describe_fallback(failed_recipe: Recipe, failure: str) -> str:
    """Return a note that says that the recipe failed, and that arena used its fallback."""
    lines = [line for line in failure.splitlines() if line.strip()]
    if len(lines) > _MAX_FAILURE_LINES:
        lines = [*lines[: _MAX_FAILURE_LINES - 2], "...", *lines[-2:]]
    if failed_recipe.project and failed_recipe.built_with:
        step = f"Building with {failed_recipe.built_with}"
    else:
        step = f"Running {failed_recipe.file}"
    heading = f"{one_line(step)} {_FELL_BACK}, and it may play differently:"
    return "\n".join([heading, *(f"  {line}" for line in lines)])


def find_fallback_note(program: Program) -> str | None:
    """Return the note that says why the program was built or started by its fallback recipe, if it was."""
    return next((note for note in program.recipe.notes if _FELL_BACK in note.partition("\n")[0]), None)


def describe_build(program: Program) -> str:
    """Return the build command or the name of the build tool, or "" if the program is not built."""
    recipe = program.recipe
    return f"`{one_line(recipe.build[:200])}`" if recipe.build else recipe.built_with


def package_names(program: Program) -> Sequence[str]:
    environments = program.environments or ()
    return [f"{package.name} {package.version}" for environment in environments for package in environment.packages]
