"""Read the starter kits, to write them out, to complete a strategy file, and to recognise their unchanged files."""

import codecs
import hashlib
import posixpath
import re
from functools import cache
from pathlib import Path

from arena.common.installation import PACKAGE_FOLDER
from arena.common.limits import MB
from arena.league.bots.tree import Tree
from arena.submissions.languages.names import without_copy_mark
from arena.submissions.languages.registry import LANGUAGES

KITS_FOLDER = PACKAGE_FOLDER / "kits"
DIGESTS_FILE = KITS_FOLDER / "digests.txt"
"""This file lists the digests of the source files of every kit that was ever released."""

_REUSABLE_FLAG = re.compile(rb', ?\\?"?reusable\\?"?[:=] ?[Tt]rue')
"""This matches the flag by which a bot says that it is reusable, in each kit's spelling."""
_FORWARD_MODEL_FOLDER = "kit/"
"""This folder holds a kit's forward model.

A strategy gets the folder only if it includes a file from it, so that it cannot clash with an older strategy's files.
"""


def kit_files(language: str) -> dict[str, Path]:
    """Return a kit's files, keyed by their paths within the kit."""
    kit = KITS_FOLDER / language
    files = sorted(path for path in kit.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(kit).as_posix(): path for path in files}


def kit_tree(language: str) -> Tree:
    return {name: path.read_bytes() for name, path in kit_files(language).items()}


def is_strategy(path: str, language: str) -> bool:
    """Return whether the path is named like the kit's strategy file, which is the one file that authors edit."""
    return without_copy_mark(path).lower() == f"strategy{LANGUAGES[language].suffixes[0]}"


def complete_with_kit(tree: Tree, strategy: str, language: str) -> Tree:
    """Return the starter kit with the bot's files added, replacing the kit's files of the same name.

    The kit's `reusable` flag is removed, because the author may never have seen it.
    """
    kit = {name: _REUSABLE_FLAG.sub(b"", file.read_bytes()) for name, file in kit_files(language).items()}
    if not _includes_missing_file(tree, [name for name in kit if name.startswith(_FORWARD_MODEL_FOLDER)]):
        kit = {name: data for name, data in kit.items() if not name.startswith(_FORWARD_MODEL_FOLDER)}
    strategy_name = next(name for name in kit if is_strategy(name, language))
    others = {path: content for path, content in tree.items() if path != strategy}
    return kit | others | {strategy_name: tree[strategy]}


def _includes_missing_file(tree: Tree, names: list[str]) -> bool:
    """Return whether the tree has an `#include` of one of these files, but does not contain that file."""
    absent = (name for name in names if not any(f"/{path}".endswith(f"/{name}") for path in tree))
    includes = [re.compile(rb'include[ \t]*["<][./]{0,30}%b[">]' % re.escape(name).encode()) for name in absent]
    return any(include.search(data) for include in includes for data in tree.values() if isinstance(data, bytes))


def is_unchanged_kit_file(path: str, data: bytes) -> bool:
    return len(data) < 1 * MB and digest_of(path, data) in _released_digests()


def digest_of(path: str, data: bytes) -> str:
    """Return a digest of a file that stays the same when an editor changes the line ends or the indentation."""
    words = data.removeprefix(codecs.BOM_UTF8).split()
    return f"{hashlib.sha256(b''.join(words)).hexdigest()[:20]} {posixpath.splitext(path)[1].lower()}"


@cache
def _released_digests() -> set[str]:
    return set(DIGESTS_FILE.read_text().splitlines())
