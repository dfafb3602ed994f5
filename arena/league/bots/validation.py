"""Reject files that no host could write and commands that no host could start, before they reach a worker."""

from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import Recipe, UnusableBotError
from arena.league.bots.tree import MAX_NAME_BYTES, Tree, find_path_conflict, follow_links, is_inside_link, link_target

_MAX_LINK_BYTES = 4095
_MAX_PATH_BYTES = _MAX_LINK_BYTES - 255
"""This limit leaves space for the path of the folder in which the bot is built."""
_MAX_ARGUMENT_BYTES = 131_000
"""Linux allows 128 KiB in one argument, and arena adds a few characters to a command."""
_MAX_COMMAND_LINE_BYTES = 1 * MB
_ARGUMENT_OVERHEAD_BYTES = 11
"""Each argument also needs a pointer, a final NUL and a leading `./`."""


def validate_tree(tree: Tree) -> None:
    """Raise UnusableBotError if a path or a link of the tree cannot safely be written to a disk."""
    for path, content in tree.items():
        names = path.encode().split(b"/")
        if "\0" in path or any(name in (b"", b".", b"..") for name in names):
            raise UnusableBotError(f"No file can be called {quote(path)}. Rename it.")
        if _byte_length(path) > _MAX_PATH_BYTES or any(len(name) > MAX_NAME_BYTES for name in names):
            raise UnusableBotError(f"The path {quote(path)} is too long. Use shorter names.")
        if isinstance(content, str) and _byte_length(content) > _MAX_LINK_BYTES:
            raise UnusableBotError(f"The link {quote(path)} leads to a path that is too long. Remove it.")
    if conflict := find_path_conflict(tree):
        raise UnusableBotError(f"Part of {quote(conflict)} is both a file and a folder. Use plain, distinct names.")
    for path, content in tree.items():
        if is_inside_link(content) and not _is_direct_link(tree, path):
            raise UnusableBotError(
                f"The link {quote(path)} does not lead straight to one of the bot's own files. Remove it."
            )


def _is_direct_link(tree: Tree, link: str) -> bool:
    """Return whether the link leads to its destination through no other link.

    Every link is direct when it is read, but two different names may have become the same name since then.
    """
    destination = follow_links(tree, link)
    return destination is not None and "\0" not in destination and tree[link] == link_target(link, destination)


def validate_recipe(recipe: Recipe) -> None:
    """Raise UnusableBotError if the recipe, or its fallback, needs a command that cannot be started."""
    if any(
        "\0" in word or _byte_length(word) > _MAX_ARGUMENT_BYTES
        for word in (*recipe.start, *recipe.paths, recipe.package)
    ):
        raise UnusableBotError("Its project's settings name a program that no command can start. Use a plain name.")
    if recipe.fallback:
        validate_recipe(recipe.fallback)
    for key, command in (("build", recipe.build), ("run", recipe.run)):
        if command and _byte_length(command) > _MAX_ARGUMENT_BYTES:
            raise UnusableBotError(
                f"Its `{key}` is longer than {_MAX_ARGUMENT_BYTES:,} bytes. Put the commands in a script."
            )
    if recipe.language == "java" and (
        recipe.entry.startswith(("-", "@")) or _byte_length(recipe.entry) > _MAX_ARGUMENT_BYTES
    ):
        raise UnusableBotError(f"Java cannot start a class called {quote(recipe.entry)}. Call it Main, in Main.java.")
    class_path_bytes = sum(_byte_length(source) + len(":./") for source in recipe.sources if source.endswith(".jar"))
    command_line_bytes = sum(_byte_length(source) + _ARGUMENT_OVERHEAD_BYTES for source in recipe.sources)
    if class_path_bytes > _MAX_ARGUMENT_BYTES or command_line_bytes > _MAX_COMMAND_LINE_BYTES:
        raise UnusableBotError(
            "The names of its source files do not fit in one command. Use fewer files, or shorter names."
        )


def _byte_length(text: str) -> int:
    return len(text.encode())
