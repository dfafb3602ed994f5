"""Writes a bot's files out to a folder."""

import os
import posixpath
from pathlib import Path

from arena.common.system.files import HAS_LINKS, LONGEST_PATH, objection_to
from arena.common.text import quote
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Budget, Tree, followed, leaves_the_bot

_LONG_AGO = 10**9


def write_tree(tree: Tree, folder: Path) -> None:
    """Into an empty folder. Raises Unusable, blaming the host, for files that only another system could hold."""
    if not HAS_LINKS:
        tree = with_copies_for_links(tree)
    for name in tree:
        if objection := objection_to(name):
            raise Unusable(f"Its file {quote(name)} cannot be written here: {objection}. Rename it.", "host")
    try:
        _write(tree, folder)
    except OSError:
        _explain_if_the_hosts(tree, folder)
        raise


def came_as_binary(path: Path) -> bool:
    """Whether it is one that `write_tree` wrote, and that no build has made again."""
    return path.stat().st_mtime == _LONG_AGO


def with_copies_for_links(tree: Tree) -> Tree:
    """A link to a folder becomes the folder as it is without such links, so a link upwards ends too."""
    files: Tree = {}
    folders: dict[str, str] = {}
    for path, content in tree.items():
        if leaves_the_bot(content):
            raise Unusable(f"Its link {quote(path)} leads out of it, and Windows makes no links. Use a copy.", "host")
        if (end := followed(tree, path)) in tree:
            files[path] = tree[end or ""]
        elif end is not None:
            folders[path] = posixpath.join(end, "")
    copies, budget = {}, Budget()
    for link, folder in folders.items():
        for path, content in files.items():
            if path.startswith(folder):
                budget.spend(len(content))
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
            os.utime(path, (_LONG_AGO, _LONG_AGO))


def _explain_if_the_hosts(tree: Tree, folder: Path) -> None:
    by_case: dict[str, str] = {}
    for name in tree:
        if (other := by_case.setdefault(name.lower(), name)) != name and _ignores_case(folder):
            raise Unusable(f"This disk takes {quote(other)} and {quote(name)} for one file. Rename one.", "host")
        if len(str(folder / name)) > LONGEST_PATH:
            raise Unusable(
                f"The path of its file {quote(name)} is too long for this system. Use shorter names, or point "
                "ARENA_CACHE at a folder with a short path.",
                "host",
            )


def _ignores_case(folder: Path) -> bool:
    return Path(str(folder).swapcase()).exists()
