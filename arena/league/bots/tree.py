"""Hold a bot's files in memory, limit their size, follow their links and recognise junk files."""

import posixpath
import re

from arena.common.limits import MB
from arena.league.bots.spec import UnusableBotError

Tree = dict[str, bytes | str]
"""A tree maps each relative path to a file's bytes, or to a link's target as a string.

A link with an absolute target is an outside link, which arena never follows. A link with a relative target is an inside
link. It leads directly to a file or a folder of the tree, through no other link.
"""

MAX_BYTES = 200 * MB
MAX_FILES = 5000
MAX_DEPTH = 32
MAX_NAME_BYTES = 255

_MAX_LINK_STEPS = 8 * MAX_DEPTH
JUNK_NAMES = {
    "__macosx", "__pycache__", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".hg", ".svn", ".idea", ".vscode",
    ".vs", "venv", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints", ".gradle",
}  # fmt: skip
_DOCUMENT = re.compile(
    r"(readme|licen[sc]e|\.git).*|.*\.(pdf|docx?|odt|rtf|pages|pptx?|md|html?|png|jpe?g)", re.IGNORECASE
)


def is_document(path: str) -> bool:
    """Return whether the file is a report, a picture, a README or the like, and so is not part of a program."""
    return _DOCUMENT.fullmatch(posixpath.basename(path)) is not None


def is_junk(name: str) -> bool:
    """Return whether a file or folder of this name is left behind by an editor, a tool or an operating system."""
    return name.lower() in JUNK_NAMES or name.startswith("._") or name.endswith(("~", ".swp"))


class FileBudget:
    """A file budget counts one bot's files and bytes before they are read, and enforces the limits on them."""

    def __init__(self) -> None:
        self._files = self._bytes = 0

    def count_file(self, size: int) -> None:
        """Count one file of this size. Raise UnusableBotError if the bot is then over a limit."""
        self._files += 1
        self._bytes += size
        if self._files > MAX_FILES:
            raise UnusableBotError(f"It holds more than {MAX_FILES:,} files. Submit only the bot's own files.")
        if self._bytes > MAX_BYTES:
            raise UnusableBotError(
                f"It holds more than {MAX_BYTES // MB} MB of files. Submit only the bot's own files."
            )


def find_path_conflict(tree: Tree) -> str | None:
    """Return the first path that needs a folder where the tree has a file or a link, or None."""
    for path in tree:
        if any(path[: slash.start()] in tree for slash in re.finditer("/", path)):
            return path
    return None


def is_inside_link(content: bytes | str) -> bool:
    return isinstance(content, str) and not content.startswith("/")


def is_outside_link(content: bytes | str) -> bool:
    return isinstance(content, str) and content.startswith("/")


def resolve_existing_path(tree: Tree, path: str) -> str | None:
    """Return the file or folder that a path leads to through inside links.

    The root is "". Return None if nothing is there, or if the path leads outside the tree.
    """
    destination = follow_links(tree, path)
    if not destination or destination in tree:
        return destination
    prefix = f"{destination}/"
    return destination if any(other.startswith(prefix) for other in tree) else None


def follow_links(tree: Tree, path: str) -> str | None:
    """Return the path that results from following inside links, without checking that anything is there.

    Return None if the path leads outside the tree, through a file, or into a loop.
    """
    if path.startswith("/"):
        return None
    resolved_names: list[str] = []
    remaining_names = path.split("/")[::-1]
    steps = len(remaining_names)
    while remaining_names:
        if steps > _MAX_LINK_STEPS:  # The links form a loop, or a chain that is too long.
            return None
        name = remaining_names.pop()
        if name == "..":
            if not resolved_names:
                return None
            resolved_names.pop()
        elif name not in ("", "."):
            content = tree.get("/".join([*resolved_names, name]))
            if content is not None and (is_outside_link(content) or (isinstance(content, bytes) and remaining_names)):
                return None
            if isinstance(content, str):
                steps += content.count("/") + 1
                remaining_names += reversed(content.split("/"))
            else:
                resolved_names.append(name)
    return "/".join(resolved_names)


def link_target(link: str, destination: str) -> str:
    """Return the relative target of an inside link, given the paths of the link and its destination in the tree."""
    return posixpath.relpath(f"/{destination}", f"/{posixpath.dirname(link)}")


def with_links(tree: Tree, destinations: dict[str, str]) -> Tree:
    """Return the tree with an inside link added for each pair of link and destination.

    A link is left out if its destination does not exist, or is a folder that contains the link.
    """
    folders = {path[: slash.start()] for path in (*tree, *destinations) for slash in re.finditer("/", path)}
    links: Tree = {}
    for link, destination in destinations.items():
        exists = destination in tree or destination in folders
        if exists and not link.startswith(f"{destination}/"):
            links[link] = link_target(link, destination)
    return tree | links


def subtree(tree: Tree, folder: str) -> Tree:
    """Return the tree whose root is this folder.

    An inside link that would leave the folder is replaced by a copy. Raise UnusableBotError if the copies make the
    tree too large or too deep.
    """
    files: Tree = {}
    destinations: dict[str, str] = {}
    budget = FileBudget()

    def copy_folder(source: str, prefix: str, new_prefixes: dict[str, str]) -> None:
        """Copy every path that starts with `source`, and make it start with `prefix`.

        `new_prefixes` has the new prefix of each folder that is being copied. A link into one of those stays a link.
        """
        new_prefixes = new_prefixes | {source: prefix}
        for path in [path for path in tree if path.startswith(source)]:
            name = prefix + path.removeprefix(source)
            if prefix and name.count("/") >= MAX_DEPTH:
                raise UnusableBotError(
                    f"Its links nest its folders more than {MAX_DEPTH} deep. Use fewer links to folders."
                )
            if not is_inside_link(tree[path]):
                add_file(name, tree[path])
                continue
            target = follow_links(tree, path)
            if target is None:
                budget.count_file(0)
                continue
            old_prefix = next((old for old in new_prefixes if f"{target}/".startswith(old)), None)
            if old_prefix is not None:
                budget.count_file(0)
                new_target = new_prefixes[old_prefix] + f"{target}/".removeprefix(old_prefix)
                destinations[name] = new_target.removesuffix("/")
            elif target in tree:
                add_file(name, tree[target])
            else:
                budget.count_file(0)
                copy_folder(f"{target}/", f"{name}/", new_prefixes)

    def add_file(name: str, content: bytes | str) -> None:
        budget.count_file(len(content) if isinstance(content, bytes) else 0)
        files[name] = content

    if (root := follow_links(tree, folder)) is not None:
        copy_folder(posixpath.join(root, ""), "", {})
    return with_links(files, destinations)
