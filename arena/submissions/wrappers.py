"""Undo the ways in which people pack a bot: wrapping folders, nested archives, and Windows text files."""

import codecs
import posixpath
import re
import sys

from arena.common.decoding import decode_text
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget, Tree, follow_links, is_document, is_inside_link, subtree
from arena.submissions.archives import unpack
from arena.submissions.languages.java import name_for_javac, require_java_within_limits
from arena.submissions.languages.registry import language_of
from arena.submissions.languages.scripts import is_script
from arena.submissions.manifest import MANIFEST_NAMES
from arena.submissions.paths import join_path, parent_folders

_MAX_ARCHIVE_DEPTH = 3
_DECLARED_ENCODING = re.compile(rb"#.*coding[:=]")


class SeveralArchivesError(UnusableBotError):
    def __init__(self, tree: Tree, names: list[str]) -> None:
        super().__init__(f"It holds several archives ({', '.join(sorted(names)[:5])}). Submit one bot.", "unclear")
        self.tree = tree


def unwrap(tree: Tree, budget: FileBudget) -> Tree:
    """Remove wrapping folders and unpack wrapping archives, until the root of the tree is the bot's own folder."""
    depth = 0
    while True:
        paths = [path for path in tree if not is_document(path)]
        top_names = {path.partition("/")[0] for path in paths}
        archives = [path for path in paths if unpack.is_archive(path) and isinstance(tree[path], bytes)]
        if len(top_names) == 1 and (top := top_names.pop()) not in tree:
            tree = subtree(tree, top)
        elif archives and not any(_is_part_of_a_bot(path, tree[path]) for path in paths):
            if len(archives) > 1:
                raise SeveralArchivesError(tree, archives)
            depth += 1
            if depth > _MAX_ARCHIVE_DEPTH:
                raise UnusableBotError(
                    f"Its archives are nested more than {_MAX_ARCHIVE_DEPTH} deep. Zip the bot's folder once."
                )
            data = tree[archives[0]]
            assert isinstance(data, bytes)
            tree = unpack.unpack(archives[0], data, budget)
        else:
            return tree


def _is_part_of_a_bot(path: str, content: bytes | str) -> bool:
    """Return whether this file shows that the bot is here, and not inside an archive beside it."""
    if language_of(path) or path.endswith((".yaml", ".sh")) or path.lower() in MANIFEST_NAMES:
        return True
    return isinstance(content, bytes) and is_script(path, content)


def unpack_as_bot(archive: str, tree: Tree) -> Tree:
    """Unpack one of the tree's archives, and return its files as a separate bot."""
    return repair(unwrap({archive: tree[archive]}, FileBudget()))


def repair(tree: Tree) -> Tree:
    """Fix the encodings, line ends and file names that would make a bot fail here.

    They may have worked on the author's machine, or have been damaged on the way.
    """
    require_java_within_limits(tree)
    repaired = dict(tree)
    for path, data in tree.items():
        # Cargo verifies the checksum of each vendored file, so those must not change.
        if isinstance(data, bytes) and not _is_checksummed(path, tree):
            repaired[path] = _as_unix_text(path, data, language_of(path) is not None)
    link_targets = {follow_links(tree, path) for path, content in tree.items() if is_inside_link(content)}
    for path, data in list(repaired.items()):
        name = _repaired_name(path, data, is_only_file=len(repaired) == 1) if isinstance(data, bytes) else path
        if name not in repaired and path not in link_targets:
            repaired[name] = repaired.pop(path)
    return repaired


def _is_checksummed(path: str, tree: Tree) -> bool:
    return "vendor/" in path and any(
        join_path(folder, ".cargo-checksum.json") in tree for folder in parent_folders(path)
    )


def _as_unix_text(path: str, data: bytes, is_code: bool) -> bytes:
    is_script = data.removeprefix(codecs.BOM_UTF8).startswith(b"#!") or path.lower().endswith((".sh", "makefile"))
    if not (is_script or is_code) or _DECLARED_ENCODING.search(data[:200]):
        return data
    if b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data  # This is a script with a binary payload.
    text = decode_text(data)
    return (text.replace("\r\n", "\n") if is_script else text).encode()


def _repaired_name(path: str, data: bytes, is_only_file: bool) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if suffix.lower() == ".java":  # javac requires the class's name, and Canvas renames a second upload.
        return posixpath.join(folder, f"{name_for_javac(stem, data)}.java")
    if is_only_file and suffix == ".py" and (stem in sys.stdlib_module_names or stem == "arena"):
        return "main.py"  # A bot called random.py would import itself.
    if is_only_file and name.startswith(("-", "@")):
        return "main" + suffix
    return path
