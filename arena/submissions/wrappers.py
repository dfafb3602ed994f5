"""Undoes the ways in which people pack a bot: wrapping folders, archives in archives, and Windows text."""

import codecs
import posixpath
import re
import sys

from arena.common.decoding import decode_text
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Budget, Tree, followed, is_document, is_inside_link, subtree
from arena.submissions.archives import unpack
from arena.submissions.languages.java import limit_java, name_for_javac
from arena.submissions.languages.registry import language_of
from arena.submissions.languages.survey import folders_above, inside

_DEEPEST_ARCHIVE = 3
_DECLARED_ENCODING = re.compile(rb"#.*coding[:=]")


class SeveralArchives(Unusable):
    def __init__(self, tree: Tree, names: list[str]) -> None:
        super().__init__(f"It holds several archives ({', '.join(sorted(names)[:5])}). Submit one bot.", "unclear")
        self.tree = tree


def unwrap(tree: Tree, budget: Budget) -> Tree:
    """The tree whose root is the bot's own folder."""
    depth = 0
    while True:
        contents = [path for path in tree if not is_document(path)]
        tops = {path.partition("/")[0] for path in contents}
        packed = [path for path in contents if unpack.is_archive(path) and isinstance(tree[path], bytes)]
        if len(tops) == 1 and (top := tops.pop()) not in tree:
            tree = subtree(tree, top)
        elif packed and not any(language_of(path) or path.endswith((".yaml", ".sh")) for path in contents):
            if len(packed) > 1:
                raise SeveralArchives(tree, packed)
            if (depth := depth + 1) > _DEEPEST_ARCHIVE:
                raise Unusable(f"Its archives are nested more than {_DEEPEST_ARCHIVE} deep. Zip the bot's folder once.")
            data = tree[packed[0]]
            assert isinstance(data, bytes)
            tree = unpack.unpack(packed[0], data, budget)
        else:
            return tree


def opened(archive: str, tree: Tree) -> Tree:
    """One of the tree's archives, as a bot of its own."""
    return repair(unwrap({archive: tree[archive]}, Budget()))


def repair(tree: Tree) -> Tree:
    """Mend what would work on the author's machine, or was broken on the way, and fails here."""
    limit_java(tree)
    mended = dict(tree)
    for path, data in tree.items():
        # Cargo holds each vendored file to its checksum.
        if isinstance(data, bytes) and not _is_checksummed(path, tree):
            mended[path] = _as_unix_text(path, data, language_of(path) is not None)
    linked = {followed(tree, path) for path, content in tree.items() if is_inside_link(content)}
    for path, data in list(mended.items()):
        name = _proper_name(path, data, alone=len(mended) == 1) if isinstance(data, bytes) else path
        if name not in mended and path not in linked:
            mended[name] = mended.pop(path)
    return mended


def _is_checksummed(path: str, tree: Tree) -> bool:
    return "vendor/" in path and any(inside(folder, ".cargo-checksum.json") in tree for folder in folders_above(path))


def _as_unix_text(path: str, data: bytes, is_code: bool) -> bytes:
    script = data.removeprefix(codecs.BOM_UTF8).startswith(b"#!") or path.lower().endswith((".sh", "makefile"))
    if not (script or is_code) or _DECLARED_ENCODING.search(data[:200]):
        return data
    if b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data  # A script with a binary payload.
    text = decode_text(data)
    return (text.replace("\r\n", "\n") if script else text).encode()


def _proper_name(path: str, data: bytes, alone: bool) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if suffix.lower() == ".java":  # javac insists on the class's name, and Canvas renames a second upload.
        return posixpath.join(folder, f"{name_for_javac(stem, data)}.java")
    if alone and suffix == ".py" and (stem in sys.stdlib_module_names or stem == "arena"):
        return "main.py"  # A bot called random.py would import itself.
    if alone and name.startswith(("-", "@")):
        return "main" + suffix
    return path
