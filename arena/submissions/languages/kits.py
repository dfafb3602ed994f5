"""The starter kits' files: to write out, to complete a lone strategy, and to tell from an author's own."""

import codecs
import hashlib
import posixpath
import re
from functools import cache
from pathlib import Path

from arena.common.installation import PACKAGE
from arena.common.limits import MB
from arena.league.bots.tree import Tree
from arena.submissions.languages.names import original_of
from arena.submissions.languages.registry import LANGUAGES

KITS = PACKAGE / "kits"
DIGESTS = KITS / "digests.txt"
"""Of the source files of every kit that was ever released."""

_PROMISE = re.compile(rb', ?\\?"?reusable\\?"?[:=] ?[Tt]rue')
"""As each kit spells it."""
_OPTIONAL = "kit/"
"""The folder of a kit's forward model. A strategy gets it only by asking, so that it cannot clash with an older one."""


def kit_files(language: str) -> dict[str, Path]:
    """By their paths within the kit."""
    kit = KITS / language
    files = sorted(path for path in kit.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(kit).as_posix(): path for path in files}


def kit_tree(language: str) -> Tree:
    return {name: path.read_bytes() for name, path in kit_files(language).items()}


def is_strategy(path: str, language: str) -> bool:
    """Whether it is named as the one file of the kit that authors edit."""
    return original_of(path).lower() == f"strategy{LANGUAGES[language].suffixes[0]}"


def completed(tree: Tree, strategy: str, language: str) -> Tree:
    """The kit, with these files in place of its own. It promises nothing for an author who never saw it."""
    kit = {name: _PROMISE.sub(b"", file.read_bytes()) for name, file in kit_files(language).items()}
    if not _lacks_any(tree, [name for name in kit if name.startswith(_OPTIONAL)]):
        kit = {name: data for name, data in kit.items() if not name.startswith(_OPTIONAL)}
    proper_name = next(name for name in kit if is_strategy(name, language))
    others = {path: content for path, content in tree.items() if path != strategy}
    return kit | others | {proper_name: tree[strategy]}


def _lacks_any(tree: Tree, names: list[str]) -> bool:
    """Whether it includes one of these files, and has none of that name itself."""
    absent = (name for name in names if not any(f"/{path}".endswith(f"/{name}") for path in tree))
    includes = [re.compile(rb'include[ \t]*["<][./]{0,30}%b[">]' % re.escape(name).encode()) for name in absent]
    return any(include.search(data) for include in includes for data in tree.values() if isinstance(data, bytes))


def is_from_a_kit(path: str, data: bytes) -> bool:
    return len(data) < 1 * MB and digest_of(path, data) in _digests()


def digest_of(path: str, data: bytes) -> str:
    """The same after an editor has changed the line ends or the indentation."""
    words = data.removeprefix(codecs.BOM_UTF8).split()
    return f"{hashlib.sha256(b''.join(words)).hexdigest()[:20]} {posixpath.splitext(path)[1].lower()}"


@cache
def _digests() -> set[str]:
    return set(DIGESTS.read_text().splitlines())
