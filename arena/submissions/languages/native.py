"""What the languages that compile to an executable share: finding the one that an author's build made."""

import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from arena.common.system import by_system
from arena.common.system.programs import is_executable
from arena.common.text import listing, printable
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree_writer import came_as_binary
from arena.submissions.languages.language import BINARY, Language, Tools
from arena.submissions.languages.names import signs_of_being_aside
from arena.submissions.languages.survey import suffix_of

_BY_PRODUCT = re.compile(r"(^|/)CMakeFiles/|(^|/)(debug|release)/(deps|build)/|\.so(\.\d+)*$")
_MAIN = re.compile(rb"\bmain\s*\(")


class Native(Language):
    def after_own_build(self, recipe: Recipe, folder: Path) -> Recipe:
        return with_its_executable(recipe, folder)

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return list(recipe.start) or [BINARY]


def files_in(folder: Path) -> list[str]:
    """Without links, which an author's build may have pointed anywhere, and without names that cannot be stored."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    files = (path.relative_to(folder).as_posix() for path in paths if path.is_file() and not path.is_symlink())
    return sorted(path for path in files if path == printable(path))


def with_its_executable(recipe: Recipe, folder: Path) -> Recipe:
    made = [path for path in files_in(folder) if not _BY_PRODUCT.search(path) and _is_new_executable(folder / path)]
    if not made:
        raise Unusable("Its build made no executable.")
    candidates = [path for path in made if _was_made_from(folder / path, recipe.file)] or made
    least = min(map(signs_of_being_aside, candidates))
    candidates = [path for path in candidates if signs_of_being_aside(path) == least]
    if any((folder / path).read_bytes() != (folder / candidates[0]).read_bytes() for path in candidates[1:]):
        raise Unusable(
            f"Its build made several programs ({listing(candidates)}). Which is the bot? Add a bot.yaml with `build` "
            f"and, for example, `run: ./{candidates[0]}`.",
            "unclear",
        )
    program = candidates[0].removesuffix(by_system("", windows=".exe"))  # So that the recipe holds on Linux too.
    recipe = replace(recipe, start=("./" + posixpath.relpath(f"/{program}", f"/{recipe.folder}"),))
    return _naming_its_source(recipe, folder, folder / candidates[0]) if recipe.file else recipe


def _naming_its_source(recipe: Recipe, folder: Path, executable: Path) -> Recipe:
    """The build has the last word on which file starts the bot."""
    if _was_made_from(executable, recipe.file):
        return recipe
    present = set(files_in(folder))
    for other in recipe.unused[:20]:
        is_program = other in present and _MAIN.search((folder / other).read_bytes())
        if is_program and suffix_of(other) == suffix_of(recipe.file) and _was_made_from(executable, other):
            return replace(recipe, file=other, unused=tuple(sorted({*recipe.unused, recipe.file} - {other})))
    return recipe


def _is_new_executable(path: Path) -> bool:
    return is_executable(path) and not came_as_binary(path)


def _was_made_from(executable: Path, source: str) -> bool:
    """Unless it is stripped, an executable names its source files."""
    name, data = posixpath.basename(source).encode(), executable.read_bytes()
    return bool(name) and any(before + name + b"\0" in data for before in (b"\0", b"/", b"\\"))
