"""A bot's files in memory: their limits, their links, and what is litter."""

import posixpath
import re

from arena.common.limits import MB
from arena.league.bots.spec import Unusable

Tree = dict[str, bytes | str]
"""By relative path: a file's bytes, or a link's target.

An absolute target leaves the bot, and arena never follows it. A relative one is an inside link: it goes straight to a
file or a folder of the tree, through no other link.
"""

MAX_BYTES = 200 * MB
MAX_FILES = 5000
MAX_DEPTH = 32
LONGEST_NAME = 255

_MOST_STEPS = 8 * MAX_DEPTH
LITTER = {
    "__macosx", "__pycache__", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".hg", ".svn", ".idea", ".vscode",
    ".vs", "venv", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".gradle",
}  # fmt: skip
_DOCUMENT = re.compile(
    r"(readme|licen[sc]e|\.git).*|.*\.(pdf|docx?|odt|rtf|pages|pptx?|md|html?|png|jpe?g)", re.IGNORECASE
)


def is_document(path: str) -> bool:
    return _DOCUMENT.fullmatch(posixpath.basename(path)) is not None


def is_litter(name: str) -> bool:
    return name.lower() in LITTER or name.startswith("._") or name.endswith(("~", ".swp"))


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


def is_inside_link(content: bytes | str) -> bool:
    return isinstance(content, str) and not content.startswith("/")


def leaves_the_bot(content: bytes | str) -> bool:
    return isinstance(content, str) and content.startswith("/")


def resolved(tree: Tree, path: str) -> str | None:
    """The file or folder that a path leads to through inside links. The root is "", and None is nowhere or outside."""
    end = followed(tree, path)
    if not end or end in tree:
        return end
    inside = f"{end}/"
    return end if any(other.startswith(inside) for other in tree) else None


def followed(tree: Tree, path: str) -> str | None:
    """As `resolved`, without the search for whether anything is there."""
    if path.startswith("/"):
        return None
    reached: list[str] = []
    ahead = path.split("/")[::-1]
    steps = len(ahead)
    while ahead:
        if steps > _MOST_STEPS:  # A loop, or as good as one.
            return None
        name = ahead.pop()
        if name == "..":
            if not reached:
                return None
            reached.pop()
        elif name not in ("", "."):
            content = tree.get("/".join([*reached, name]))
            if content is not None and (leaves_the_bot(content) or (isinstance(content, bytes) and ahead)):
                return None
            if isinstance(content, str):
                steps += content.count("/") + 1
                ahead += reversed(content.split("/"))
            else:
                reached.append(name)
    return "/".join(reached)


def link_target(link: str, destination: str) -> str:
    """What an inside link holds, given the two paths in the tree."""
    return posixpath.relpath(f"/{destination}", f"/{posixpath.dirname(link)}")


def with_links(tree: Tree, destinations: dict[str, str]) -> Tree:
    """Adds inside links, but for those that lead nowhere, or in a circle to a folder that they are in."""
    folders = {path[: slash.start()] for path in (*tree, *destinations) for slash in re.finditer("/", path)}
    return tree | {
        link: link_target(link, destination)
        for link, destination in destinations.items()
        if (destination in tree or destination in folders) and not link.startswith(f"{destination}/")
    }


def subtree(tree: Tree, folder: str) -> Tree:
    """The tree whose root is this folder. A link that would leave it gives way to a copy. Raises Unusable."""
    files: Tree = {}
    destinations: dict[str, str] = {}
    budget = Budget()

    def copy(source: str, prefix: str, copied: dict[str, str]) -> None:
        """`copied` has the new prefix of each folder that is being copied: a link into one of those stays a link."""
        copied = copied | {source: prefix}
        for path in [path for path in tree if path.startswith(source)]:
            name, content = prefix + path.removeprefix(source), tree[path]
            if prefix and name.count("/") >= MAX_DEPTH:
                raise Unusable(f"Its links nest its folders more than {MAX_DEPTH} deep. Use fewer links to folders.")
            if not is_inside_link(content):
                keep(name, content)
            elif (end := followed(tree, path)) is None:
                budget.spend(0)
            elif (home := next((old for old in copied if f"{end}/".startswith(old)), None)) is not None:
                budget.spend(0)
                destinations[name] = (copied[home] + f"{end}/".removeprefix(home)).removesuffix("/")
            elif end in tree:
                keep(name, tree[end])
            else:
                budget.spend(0)
                copy(f"{end}/", f"{name}/", copied)

    def keep(name: str, content: bytes | str) -> None:
        budget.spend(len(content) if isinstance(content, bytes) else 0)
        files[name] = content

    if (root := followed(tree, folder)) is not None:
        copy(posixpath.join(root, ""), "", {})
    return with_links(files, destinations)
