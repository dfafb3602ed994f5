"""Says what ran: which file, how it was built, and what was left aside."""

from collections.abc import Sequence

from arena.common.text import listing, one_line
from arena.league.bots.spec import Program, Recipe

_LINES_OF_A_FAILURE = 8


def account_of(program: Program) -> list[str]:
    """One sentence a line. A built-in bot needs none, and one that was not recognised has none."""
    recipe = program.recipe
    if recipe.language in ("builtin", "unknown"):
        return []
    what = one_line(recipe.file[:500]) if recipe.file else "the program that it builds or names"
    if recipe.with_kit:
        what += ", with the starter kit's other files"
    if recipe.run and recipe.run.removeprefix("sh ").strip("'") != f"./{recipe.file}":
        what += f", by `{one_line(recipe.run[:200])}`"
    lines = [f"Entry point: {what}. Build: {how_built(program) or 'none'}."]
    if packages := package_names(program):
        lines.append(f"Packages: {listing(packages)}.")
    if recipe.unused:
        lines.append(f"Not used: {listing(recipe.unused, 20)}.")
    return [*lines, *recipe.notes]


def with_account(failure: str, program: Program) -> str:
    return "\n".join([failure, *account_of(program)])


def why_it_fell_back(wanted: Recipe, failure: str) -> str:
    lines = [line for line in failure.splitlines() if line.strip()]
    shown = lines if len(lines) <= _LINES_OF_A_FAILURE else [*lines[: _LINES_OF_A_FAILURE - 2], "...", *lines[-2:]]
    how = f"Building with {wanted.built_with}" if wanted.project and wanted.built_with else f"Running {wanted.file}"
    heading = f"{one_line(how)} did not work here, so arena fell back on another way, and it may play differently:"
    return "\n".join([heading, *(f"  {line}" for line in shown)])


def how_built(program: Program) -> str:
    """Empty if nothing is."""
    recipe = program.recipe
    return f"`{one_line(recipe.build[:200])}`" if recipe.build else recipe.built_with


def package_names(program: Program) -> Sequence[str]:
    environments = program.environments or ()
    return [f"{package.name} {package.version}" for environment in environments for package in environment.packages]
