"""Find the files of a bot whose real contents were left behind, by Git or by a service that syncs files."""

import posixpath
import re

from arena.common.text import format_list
from arena.league.bots.tree import Tree, is_document
from arena.submissions.paths import is_within, join_path

_MAX_POINTER_BYTES = 1024
_MAX_SUBMODULES = 100
_LFS_POINTER = re.compile(rb"version \S{1,100}\r?\n(ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\n")
_ANNEX_POINTER = re.compile(rb"(/|(\.\./)*\.git/)annex/objects/")
_SUBMODULE_PATH = re.compile(r"(?m)^[ \t]*path[ \t]*=[ \t]*(\S[^\r\n]*)")

_LFS = "Git LFS left only a pointer. Run `git lfs pull`, and send the real file"
_ANNEX = "git-annex left only a pointer. Run `git annex get`, and send the real file"
_DVC = "DVC left only a pointer. Run `dvc pull`, and send the real file"
_ICLOUD = "iCloud left only a placeholder. Download the file first, and send it"
_SUBMODULE = "the folder of a Git submodule is empty. Run `git submodule update --init`, and send its files"


def describe_missing_contents(tree: Tree) -> list[str]:
    """Return a sentence for each reason why some of the bot's files lack their real contents."""
    paths_by_reason: dict[str, list[str]] = {}
    for path, content in sorted(tree.items()):
        for real_path, reason in _missing_because_of(path, content, tree):
            if not is_document(real_path):
                paths_by_reason.setdefault(reason, []).append(real_path)
    return [
        f"The real contents of {format_list(paths, 3)} are missing: {reason}."
        for reason, paths in paths_by_reason.items()
    ]


def _missing_because_of(path: str, content: bytes | str, tree: Tree) -> list[tuple[str, str]]:
    """Return each path that this file stands in for, with the reason."""
    folder, name = posixpath.split(path)
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if len(data) <= _MAX_POINTER_BYTES and _LFS_POINTER.match(data):
        return [(path, _LFS)]
    if len(data) <= _MAX_POINTER_BYTES and _ANNEX_POINTER.match(data):
        return [(path, _ANNEX)]
    if name.startswith(".") and name.endswith(".icloud"):
        expected = [(join_path(folder, name[1:].removesuffix(".icloud")), _ICLOUD)]
    elif name.endswith(".dvc") and name != ".dvc":
        expected = [(path.removesuffix(".dvc"), _DVC)]
    elif name == ".gitmodules":
        submodules = _SUBMODULE_PATH.findall(data[:10_000].decode(errors="replace"))[:_MAX_SUBMODULES]
        expected = [(join_path(folder, submodule.strip()), _SUBMODULE) for submodule in submodules]
    else:
        return []
    return [(real_path, reason) for real_path, reason in expected if not _exists(real_path, tree)]


def _exists(path: str, tree: Tree) -> bool:
    return path in tree or any(is_within(other, path) for other in tree)
