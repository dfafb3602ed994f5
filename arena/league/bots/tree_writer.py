"""Write a bot's files from memory to a folder."""

import os
import posixpath
from pathlib import Path

from arena.common.system.files import HAS_SYMLINKS, MAX_PATH_LENGTH, path_problem
from arena.common.text import quote
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import FileBudget, Tree, follow_links, is_outside_link

_BINARY_MTIME = 10**9
"""Submitted binary files get this modification time, in 2001, so that they look older than their sources."""


def write_tree(tree: Tree, folder: Path) -> None:
    """Write the files into an empty folder.

    Raise UnusableBotError, and blame the host, if only another operating system or disk could hold the files.
    """
    if not HAS_SYMLINKS:
        tree = with_copies_for_links(tree)
    for name in tree:
        if objection := path_problem(name):
            raise UnusableBotError(f"Its file {quote(name)} cannot be written here: {objection}. Rename it.", "host")
    try:
        _write(tree, folder)
    except OSError:
        _raise_if_host_limitation(tree, folder)
        raise


def is_submitted_binary(path: Path) -> bool:
    """Return whether the file is a binary that `write_tree` wrote, and that no build has replaced."""
    return path.stat().st_mtime == _BINARY_MTIME


def with_copies_for_links(tree: Tree) -> Tree:
    """Return the tree with each link replaced by a copy, for a system that has no links.

    The copy of a folder leaves out its own links to folders, so that a link to a parent folder does not recurse
    forever.
    """
    files: Tree = {}
    linked_folders: dict[str, str] = {}
    for path, content in tree.items():
        if is_outside_link(content):
            raise UnusableBotError(
                f"Its link {quote(path)} leads out of it, and Windows makes no links. Use a copy.", "host"
            )
        destination = follow_links(tree, path)
        if destination is None:
            continue
        if destination in tree:
            files[path] = tree[destination]
        else:
            linked_folders[path] = posixpath.join(destination, "")
    copies = {}
    budget = FileBudget()
    for link, folder in linked_folders.items():
        for path, content in files.items():
            if path.startswith(folder):
                budget.count_file(len(content))
                copies[f"{link}/{path.removeprefix(folder)}"] = content
    return files | copies


def _write(tree: Tree, folder: Path) -> None:
    # Folders come first and links last, so that nothing is written through a link, even on a disk that ignores case.
    for parent in {posixpath.dirname(name) for name in tree}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, content in sorted(tree.items(), key=lambda item: isinstance(item[1], str)):
        path = folder / name
        if isinstance(content, str):
            path.symlink_to(content)
            continue
        with path.open("xb") as file:  # On such a disk, `Main.py` must not silently replace `main.py`.
            file.write(content)
        path.chmod(0o755)  # Zips made on Windows have no run bit.
        if b"\0" in content[:1024]:  # A binary from the author's machine may be stale: `make` must not trust it.
            os.utime(path, (_BINARY_MTIME, _BINARY_MTIME))


def _raise_if_host_limitation(tree: Tree, folder: Path) -> None:
    """Raise UnusableBotError if two names differ only in case on a disk that ignores it, or if a path is too long."""
    by_lower_case: dict[str, str] = {}
    for name in tree:
        if (other := by_lower_case.setdefault(name.lower(), name)) != name and _ignores_case(folder):
            raise UnusableBotError(
                f"On this disk, {quote(other)} and {quote(name)} are the same file. Rename one.", "host"
            )
        if len(str(folder / name)) > MAX_PATH_LENGTH:
            raise UnusableBotError(
                f"The path of its file {quote(name)} is too long for this system. Use shorter names, or point "
                "ARENA_CACHE at a folder with a short path.",
                "host",
            )


def _ignores_case(folder: Path) -> bool:
    return Path(str(folder).swapcase()).exists()
