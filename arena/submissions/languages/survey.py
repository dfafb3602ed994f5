"""What a bot's source files do: which of them start a program, and which use which."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from arena.common.decoding import decode_text
from arena.common.limits import MB
from arena.league.bots.tree import Tree, resolved

Node = TypeVar("Node", bound=Hashable)

Code = Mapping[str, bytes]
"""Source files by their paths."""
Uses = Mapping[str, Collection[str]]
"""By file: those that it imports, includes or names."""

_LARGEST_BUILD_FILE = 1 * MB


class Role(IntEnum):
    LIBRARY = 0
    PROGRAM = 1
    """It starts something, but shows no sign of the protocol."""
    PERHAPS_BOT = 2
    """It starts something that cannot be followed."""
    BOT = 3
    """It starts a program that speaks the protocol."""


@dataclass(frozen=True)
class Survey:
    tree: Tree
    code: dict[str, bytes] = field(default_factory=dict)
    """The bot's own, without its tests and the packages that it carries. Headers are in it, but have no role."""
    readable: dict[str, bytes] = field(default_factory=dict)
    """The same without comments, and a notebook as its script. What is too large to follow is empty."""
    roles: dict[str, Role] = field(default_factory=dict)
    uses: dict[str, set[str]] = field(default_factory=dict)

    _closures: dict[tuple[str, ...], set[str]] = field(default_factory=dict)

    def used_by(self, *files: str) -> set[str]:
        """With the files themselves."""
        if files not in self._closures:
            self._closures[files] = reachable(files, self.uses)
        return set(self._closures[files])

    def text(self, path: str) -> str:
        """Of a build file, or nothing."""
        data = self.tree.get(resolved(self.tree, path) or "")
        return decode_text(data[:_LARGEST_BUILD_FILE]) if isinstance(data, bytes) else ""

    def folders_with(self, names: Collection[str], above: str) -> list[str]:
        """Those above a file that hold one of these names, the nearest first."""
        return [folder for folder in folders_above(above) if any(inside(folder, name) in self.tree for name in names)]


def reachable(starts: Iterable[Node], edges: Mapping[Node, Collection[Node]]) -> set[Node]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def leading_to(ends: Iterable[Node], edges: Mapping[Node, Collection[Node]]) -> set[Node]:
    """With the ends themselves."""
    backwards = defaultdict(list)
    for node, targets in edges.items():
        for target in targets:
            backwards[target].append(node)
    return reachable(ends, backwards)


def grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return dict(groups)


def nearest(namesakes: Collection[str], file: str) -> str:
    """Of files that one name could mean, as `v1/cards.h` and `v2/cards.h`. Only the first few are weighed."""
    return max(list(namesakes)[:20], key=lambda path: (len(posixpath.commonprefix([path, file])), -len(path)))


def folders_above(path: str) -> list[str]:
    """The nearest first, and last the root, which is ""."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in reversed(range(len(parts)))]


def inside(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def relative_to(folder: str, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
