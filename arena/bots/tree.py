"""A bot's files in memory: read from a folder within limits, without the litter, and written out for a build."""

import os
from collections.abc import Collection
from pathlib import Path

from arena.bots.spec import Unusable
from arena.limits import MB

Tree = dict[str, bytes | str]
"""By relative path: a file's bytes, or the target of a link that leaves the folder, which arena never follows."""

MAX_BYTES = 200 * MB
MAX_FILES = 5000
MAX_DEPTH = 32

RESULTS_FILE = "results.sqlite"
"""A folder that holds this is a league's results, and never part of a bot."""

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


def read_file(path: Path, budget: Budget) -> bytes:
    try:
        budget.spend(path.stat().st_size)
        if not path.is_file():
            raise Unusable(f"{path.name} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise Unusable(f"Cannot read {path.name}: {error.strerror}.") from None


def read_folder(folder: Path, budget: Budget, private: Collection[Path]) -> Tree:
    """`private` paths are left out: a bot's folder may well hold the league file, the results or a rival."""
    root = folder.resolve()
    tree: Tree = {}

    def walk(current: Path, prefix: str, ancestors: tuple[Path, ...]) -> None:
        if len(ancestors) > MAX_DEPTH:
            raise Unusable(f"Its folders are nested more than {MAX_DEPTH} deep.")
        for path in sorted(current.iterdir()):
            target = Path(os.path.realpath(path))
            name = prefix + os.fsencode(path.name).decode(errors="replace")
            if is_litter(path.name) or target in ancestors:
                continue
            if not target.is_relative_to(root):
                budget.spend(0)
                tree[name] = os.fsencode(target).decode(errors="replace")
            elif any(part in private for part in (target, *target.parents) if part != root and root in part.parents):
                continue
            elif target.is_file():
                tree[name] = read_file(target, budget)
            elif target.is_dir() and not _is_generated(target):
                budget.spend(0)
                walk(target, name + "/", (*ancestors, target))

    try:
        walk(root, "", (root,))
    except OSError as error:
        raise Unusable(f"Cannot read {Path(error.filename or folder).name}: {error.strerror}.") from None
    return tree


def _is_generated(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in (RESULTS_FILE, "pyvenv.cfg", "CACHEDIR.TAG"))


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
