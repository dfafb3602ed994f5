"""Support the languages that compile to an executable, and find the executable that an author's build produced."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

from arena.common.system import by_system
from arena.common.system.files import walk_paths
from arena.common.system.programs import is_compiled_program
from arena.common.text import format_list, printable
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree_writer import is_submitted_binary
from arena.submissions.languages.language import BINARY, Language, Tools
from arena.submissions.languages.names import count_secondary_words
from arena.submissions.paths import suffix_of

_BY_PRODUCT = re.compile(r"(^|/)CMakeFiles/|(^|/)(debug|release)/(deps|build)/|\.so(\.\d+)*$")
_MAIN = re.compile(rb"\bmain\s*\(")


class NativeLanguage(Language):
    def after_custom_build(self, recipe: Recipe, folder: Path) -> Recipe:
        return with_built_executable(recipe, folder)

    def run_command(self, recipe: Recipe, tools: Tools, memory_mb: int) -> list[str]:
        return list(recipe.start) or [BINARY]


def list_files(folder: Path) -> list[str]:
    """Return the relative paths of the files below a folder.

    Links are left out, because an author's build may have pointed them anywhere. So are names that cannot be stored.
    """
    paths = map(Path, walk_paths(folder))
    files = (path.relative_to(folder).as_posix() for path in paths if path.is_file() and not path.is_symlink())
    return sorted(path for path in files if path == printable(path))


def with_built_executable(recipe: Recipe, folder: Path) -> Recipe:
    """Return the recipe with the executable that the build produced.

    Raise UnusableBotError if that is missing or unclear.
    """
    executables = [
        path for path in list_files(folder) if not _BY_PRODUCT.search(path) and _is_new_executable(folder / path)
    ]
    if not executables:
        raise UnusableBotError("Its build made no executable.")
    candidates = [path for path in executables if _was_made_from(folder / path, recipe.file)] or executables
    lowest_count = min(map(count_secondary_words, candidates))
    candidates = [path for path in candidates if count_secondary_words(path) == lowest_count]
    if any((folder / path).read_bytes() != (folder / candidates[0]).read_bytes() for path in candidates[1:]):
        raise UnusableBotError(
            f"Its build made several programs ({format_list(candidates)}). Which is the bot? "
            f"Add a bot.yaml with `build` and, for example, `run: ./{candidates[0]}`.",
            "unclear",
        )
    # Drop `.exe`, so that the recipe also works on Linux.
    program = candidates[0].removesuffix(by_system("", windows=".exe"))
    recipe = replace(recipe, start=("./" + posixpath.relpath(f"/{program}", f"/{recipe.folder}"),))
    return _correct_entry_point(recipe, folder, folder / candidates[0]) if recipe.file else recipe


def _correct_entry_point(recipe: Recipe, folder: Path, executable: Path) -> Recipe:
    """Correct the recipe's entry point if the executable was built from another file."""
    if _was_made_from(executable, recipe.file):
        return recipe
    present = set(list_files(folder))
    for other in recipe.unused[:20]:
        is_program = other in present and _MAIN.search((folder / other).read_bytes())
        if is_program and suffix_of(other) == suffix_of(recipe.file) and _was_made_from(executable, other):
            return replace(recipe, file=other, unused=tuple(sorted({*recipe.unused, recipe.file} - {other})))
    return recipe


def _is_new_executable(path: Path) -> bool:
    return is_compiled_program(path) and not is_submitted_binary(path)


def _was_made_from(executable: Path, source: str) -> bool:
    """Return whether the executable contains the source file's name. A stripped executable contains no such names."""
    name = posixpath.basename(source).encode()
    data = executable.read_bytes()
    return bool(name) and any(before + name + b"\0" in data for before in (b"\0", b"/", b"\\"))
