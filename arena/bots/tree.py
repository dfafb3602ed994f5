"""A bot's files in memory: their limits, what is litter, and how they are written out for a build."""

import os
import re
from pathlib import Path

from arena.bots.spec import Unusable
from arena.limits import MB

Tree = dict[str, bytes | str]
"""By relative path: a file's bytes, or the target of a link that leaves the folder, which arena never follows."""

MAX_BYTES = 200 * MB
MAX_FILES = 5000
MAX_DEPTH = 32
LONGEST_NAME = 255

_LONG_AGO = 10**9
_LITTER = {
    "__macosx", "__pycache__", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".hg", ".svn", ".idea", ".vscode",
    ".vs", "venv", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".gradle",
}  # fmt: skip


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith("._") or name.endswith(("~", ".swp"))


class Budget:
    """Counts one bot's files, before they are read."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def spend(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MAX_FILES:
            raise Unusable(f"It holds more than {MAX_FILES:,} files. Submit only the bot's own files.")
        if self._bytes > MAX_BYTES:
            raise Unusable(f"It holds more than {MAX_BYTES // MB} MB of files. Submit only the bot's own files.")


def first_clash(tree: Tree) -> str | None:
    """A path that needs a folder where the tree has a file or a link."""
    for path in tree:
        if any(path[: slash.start()] in tree for slash in re.finditer("/", path)):
            return path
    return None


def write_tree(tree: Tree, folder: Path) -> None:
    # Links come last, so that nothing is ever written through one.
    for name, content in sorted(tree.items(), key=lambda item: isinstance(item[1], str)):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.symlink_to(content)
        else:
            path.write_bytes(content)
            path.chmod(0o755)  # Zips made on Windows have no run bit.
            if b"\0" in content[:1024]:  # A binary from the author's machine may be stale: `make` must not trust it.
                os.utime(path, (_LONG_AGO, _LONG_AGO))
