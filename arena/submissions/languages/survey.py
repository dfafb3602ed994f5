"""Describe a bot's source files: which of them start a program, and which files use which."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.league.bots.tree import Tree, resolve_existing_path
from arena.submissions.paths import join_path, parent_folders

Node = TypeVar("Node", bound=Hashable)

Code = Mapping[str, bytes]
"""This maps the path of each source file to its contents."""
Uses = Mapping[str, Collection[str]]
"""This maps each file to the files that it imports, includes or names."""

_MAX_BUILD_FILE_BYTES = 1 * MB


class FileRole(IntEnum):
    """A file's role says how likely it is to be the entry point. A higher value is more likely."""

    LIBRARY = 0
    """The file starts nothing."""
    PROGRAM = 1
    """The file starts a program, but shows no sign of the protocol."""
    PERHAPS_BOT = 2
    """The file starts a program that may speak the protocol, but the analysis cannot confirm that."""
    BOT = 3
    """The file starts a program that speaks the protocol."""


@dataclass(frozen=True)
class Survey:
    """A survey is the result of scanning a bot's files."""

    tree: Tree
    code: dict[str, bytes] = field(default_factory=dict)
    """This is the bot's own code, without its tests and bundled packages. Headers are included, but have no role."""
    analysed_code: dict[str, bytes] = field(default_factory=dict)
    """This is the code as it is analysed: a notebook is a script, and languages other than Python have no comments.

    A file that is too large to analyse is empty.
    """
    roles: dict[str, FileRole] = field(default_factory=dict)
    uses: dict[str, set[str]] = field(default_factory=dict)

    _closures: dict[tuple[str, ...], set[str]] = field(default_factory=dict)

    def files_used_by(self, *files: str) -> set[str]:
        """Return these files and every file that they use, directly or indirectly."""
        if files not in self._closures:
            self._closures[files] = reachable_from(files, self.uses)
        return set(self._closures[files])

    def read_text(self, path: str) -> str:
        """Return the text of a build file, or "" if there is no such file."""
        data = self.tree.get(resolve_existing_path(self.tree, path) or "")
        return decode_text(data[:_MAX_BUILD_FILE_BYTES]) if isinstance(data, bytes) else ""

    def folders_with(self, names: Collection[str], file: str) -> list[str]:
        """Return the folders above a file that hold a file with one of these names, the nearest first."""
        return [
            folder for folder in parent_folders(file) if any(join_path(folder, name) in self.tree for name in names)
        ]


def reachable_from(starts: Iterable[Node], edges: Mapping[Node, Collection[Node]]) -> set[Node]:
    """Return the start nodes and every node that can be reached from them."""
    visited = set(starts)
    pending = list(visited)
    while pending:
        new = set(edges.get(pending.pop(), ())) - visited
        visited |= new
        pending += new
    return visited


def nodes_leading_to(ends: Iterable[Node], edges: Mapping[Node, Collection[Node]]) -> set[Node]:
    """Return the end nodes and every node from which one of them can be reached."""
    backwards = defaultdict(list)
    for node, targets in edges.items():
        for target in targets:
            backwards[target].append(node)
    return reachable_from(ends, backwards)


def group_by(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return dict(groups)
