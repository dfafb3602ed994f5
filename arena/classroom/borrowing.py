"""Detect whether a submission is an unchanged starter kit, or uses a built-in bot.

Both `arena grades` and `arena similar` use this module. `arena similar` also looks for disguised copies.
"""

import re
from dataclasses import dataclass

from arena.common.errors import GameError, InputError
from arena.league.bots.cache import decode_tree
from arena.league.bots.tree import Tree
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.sdk import builtin
from arena.submissions.languages import notebooks
from arena.submissions.languages.kits import is_unchanged_kit_file
from arena.submissions.languages.registry import language_of

# Strings are matched too, so that a `#` or a quote inside a string does not start a comment or another string.
_COMMENT_OR_STRING = re.compile(
    rb"""
      (?P<comment> \#.* )
    | (?P<docstring> ^[ \t]*[rRuU]? )? (?P<quotes> "{3} | '{3} ) (?s:.*?) (?: (?P=quotes) | \Z )
    | " (?: \\. | [^"\\\n] )*+ "?
    | ' (?: \\. | [^'\\\n] )*+ '?
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True)
class Borrowing:
    """A borrowing says what a submission takes from arena's own starter kits and built-in bots."""

    is_unchanged_kit: bool = False
    uses_a_builtin: bool = False
    builtin_modules: frozenset[str] = frozenset()
    """The submission's code names these modules of the game's built-in bots."""


class BorrowingFinder:
    def __init__(self, store: StoreReader) -> None:
        self._store = store
        self._module_patterns = {module: re.compile(_module_pattern(module)) for module in _builtin_modules(store)}
        builtin_packages = {builtin.__name__, *map(_package_of_bots, self._module_patterns)}
        quoted_name_pattern = builtin.PREFIX.encode() + rb"[a-z]+['\"]"
        self._any_builtin_pattern = re.compile(
            b"|".join([quoted_name_pattern, *map(_module_pattern, builtin_packages)])
        )

    def find(self, bot: StoredBot) -> Borrowing:
        """Search the bot's command and code for a starter kit or a built-in bot.

        Comments, docstrings and the files that the bot does not use are ignored.
        """
        if not bot.source_kept or bot.program is None:
            return Borrowing()
        recipe = bot.program.recipe
        files = _used_files(decode_tree(self._store.source(bot)), recipe.unused)
        code_files = {path: data for path, data in files.items() if language_of(path)}
        if (
            code_files
            and not bot.commands_from_league
            and all(is_unchanged_kit_file(path, data) for path, data in code_files.items())
        ):
            return Borrowing(is_unchanged_kit=True)
        texts = [(recipe.run or "").encode()]
        for path, data in files.items():
            if path in code_files or data.startswith(b"#!"):
                script = notebooks.to_script(data) if notebooks.is_notebook(path) else data
                if self._any_builtin_pattern.search(script):  # Removing comments is slow, and few files need it.
                    texts.append(_without_comments(script))
        return Borrowing(
            uses_a_builtin=any(map(self._any_builtin_pattern.search, texts)),
            builtin_modules=frozenset(
                module for module, pattern in self._module_patterns.items() if any(map(pattern.search, texts))
            ),
        )


def _builtin_modules(store: StoreReader) -> set[str]:
    try:
        targets = store.game_spec().load().bots.values()
    except (GameError, InputError):  # The game's file is missing or broken.
        return set()
    return {target.partition(":")[0] for target in targets}


def _package_of_bots(module: str) -> str:
    """Return the package of a built-in bot's module if it is called `bots`, and otherwise the module itself.

    Any other package may also hold the game's rules, which a bot is free to import.
    """
    package = module.rpartition(".")[0]
    return package if package.rpartition(".")[2] == "bots" else module


def _module_pattern(module: str) -> bytes:
    """Return a pattern for the module's full name, and for an import of it from its package."""
    package, _, name = module.rpartition(".")
    if not package:  # A single word could be any variable.
        return rf"\b(?:import|from)[ \t]+{name}\b".encode()
    imported_names = r"(?:\([^)]{0,500}|[\w \t,]{0,500})"
    from_package = rf"from[ \t]+{re.escape(package)}[ \t]+import[ \t]*+{imported_names}\b{name}\b"
    return rf"\b{re.escape(module)}\b|{from_package}".encode()


def _used_files(tree: Tree, unused: tuple[str, ...]) -> dict[str, bytes]:
    files = notebooks.with_written_files(tree)
    return {path: data for path, data in files.items() if isinstance(data, bytes) and path not in unused}


def _without_comments(code: bytes) -> bytes:
    def replacement(match: re.Match[bytes]) -> bytes:
        return match[0] if match["comment"] is None and match["docstring"] is None else b""

    return _COMMENT_OR_STRING.sub(replacement, code)
