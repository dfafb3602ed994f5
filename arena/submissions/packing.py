"""Undoes the ways in which people pack a bot: wrapping folders, archives in archives, and Windows text."""

import codecs
import posixpath
import re
import sys

from arena.bots.spec import Unusable
from arena.bots.tree import Budget, Tree
from arena.decoding import decode_text
from arena.languages.java import limit_java, public_java_class
from arena.languages.registry import language_of
from arena.submissions import archives

_DEEPEST_ARCHIVE = 3
_DOCUMENT = re.compile(
    r"(readme|licen[sc]e|\.git).*|.*\.(pdf|docx?|odt|rtf|pages|pptx?|md|html?|png|jpe?g)", re.IGNORECASE
)
_DECLARED_ENCODING = re.compile(rb"#.*coding[:=]")


def unwrap(tree: Tree, budget: Budget) -> Tree:
    """The tree whose root is the bot's own folder."""
    opened = 0
    while True:
        contents = [path for path in tree if not _DOCUMENT.fullmatch(posixpath.basename(path))]
        tops = {path.partition("/")[0] for path in contents}
        packed = [path for path in contents if archives.is_archive(path) and isinstance(tree[path], bytes)]
        if len(tops) == 1 and (top := tops.pop()) not in tree:
            tree = {path.removeprefix(f"{top}/"): data for path, data in tree.items() if path.startswith(f"{top}/")}
        elif packed and not any(language_of(path) or path.endswith((".yaml", ".sh")) for path in contents):
            if len(packed) > 1:
                raise Unusable(f"It holds several archives ({', '.join(sorted(packed)[:5])}). Submit one bot.")
            if (opened := opened + 1) > _DEEPEST_ARCHIVE:
                raise Unusable(f"Its archives are nested more than {_DEEPEST_ARCHIVE} deep. Zip the bot's folder once.")
            data = tree[packed[0]]
            assert isinstance(data, bytes)
            tree = archives.unpack(packed[0], data, budget)
        else:
            return tree


def repair(tree: Tree) -> Tree:
    """Mend what would work on the author's machine, or was broken on the way, and fails here."""
    limit_java(tree)
    mended: Tree = {path: _as_unix_text(path, data) if isinstance(data, bytes) else data for path, data in tree.items()}
    for path, data in list(mended.items()):
        name = _proper_name(path, data, alone=len(mended) == 1) if isinstance(data, bytes) else path
        if name not in mended:
            mended[name] = mended.pop(path)
    return mended


def _as_unix_text(path: str, data: bytes) -> bytes:
    script = data.removeprefix(codecs.BOM_UTF8).startswith(b"#!") or path.lower().endswith((".sh", "makefile"))
    if not (script or language_of(path)) or _DECLARED_ENCODING.search(data[:200]):
        return data
    if b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data  # A script with a binary payload.
    text = decode_text(data)
    return (text.replace("\r\n", "\n") if script else text).encode()


def _proper_name(path: str, data: bytes, alone: bool) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if suffix.lower() == ".java":  # javac insists on the class's name, and Canvas renames a second upload.
        return posixpath.join(folder, f"{public_java_class(data) or stem}.java")
    if alone and suffix == ".py" and (stem in sys.stdlib_module_names or stem == "arena"):
        return "main.py"  # A bot called random.py would import itself.
    if alone and name.startswith(("-", "@")):
        return "main" + suffix
    return path
