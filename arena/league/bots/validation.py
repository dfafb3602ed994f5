"""Refuses what no host could write to its disk or pass to a program, before a worker meets it."""

from arena.common.limits import MB
from arena.common.text import quote
from arena.league.bots.spec import Recipe, Unusable
from arena.league.bots.tree import LONGEST_NAME, Tree, first_clash, followed, is_inside_link, link_target

_LONGEST_LINK = 4095
_LONGEST_PATH = _LONGEST_LINK - 255
"""Leaves room for the folder in which the bot is built."""
_LONGEST_ARGUMENT = 131_000
"""Linux takes 128 KiB in one argument, and a command gets a few characters more."""
_LONGEST_COMMAND_LINE = 1 * MB
_ARGUMENT_OVERHEAD = 11
"""Its pointer, its final NUL and a `./`."""


def vet_tree(tree: Tree) -> None:
    for path, content in tree.items():
        names = path.encode().split(b"/")
        if "\0" in path or any(name in (b"", b".", b"..") for name in names):
            raise Unusable(f"No file can be called {quote(path)}. Rename it.")
        if _size(path) > _LONGEST_PATH or any(len(name) > LONGEST_NAME for name in names):
            raise Unusable(f"The path {quote(path)} is too long. Use shorter names.")
        if isinstance(content, str) and _size(content) > _LONGEST_LINK:
            raise Unusable(f"The link {quote(path)} leads to a path that is too long. Remove it.")
    if clash := first_clash(tree):
        raise Unusable(f"Part of {quote(clash)} is both a file and a folder. Use plain, distinct names.")
    for path, content in tree.items():
        if is_inside_link(content) and not _goes_straight(tree, path):
            raise Unusable(f"The link {quote(path)} does not lead straight to one of the bot's own files. Remove it.")


def _goes_straight(tree: Tree, link: str) -> bool:
    """Each link is read that way, but two names may since have become one."""
    destination = followed(tree, link)
    return destination is not None and "\0" not in destination and tree[link] == link_target(link, destination)


def vet_recipe(recipe: Recipe) -> None:
    if any("\0" in word or _size(word) > _LONGEST_ARGUMENT for word in (*recipe.start, *recipe.paths, recipe.package)):
        raise Unusable("Its project's settings name a program that no command can start. Use a plain name.")
    if recipe.fallback:
        vet_recipe(recipe.fallback)
    for key, command in (("build", recipe.build), ("run", recipe.run)):
        if command and _size(command) > _LONGEST_ARGUMENT:
            raise Unusable(f"Its `{key}` is longer than {_LONGEST_ARGUMENT:,} bytes. Put the commands in a script.")
    if recipe.language == "java" and (recipe.entry.startswith(("-", "@")) or _size(recipe.entry) > _LONGEST_ARGUMENT):
        raise Unusable(f"Java cannot start a class called {quote(recipe.entry)}. Call it Main, in Main.java.")
    class_path = sum(_size(source) + len(":./") for source in recipe.sources if source.endswith(".jar"))
    command_line = sum(_size(source) + _ARGUMENT_OVERHEAD for source in recipe.sources)
    if class_path > _LONGEST_ARGUMENT or command_line > _LONGEST_COMMAND_LINE:
        raise Unusable("The names of its source files do not fit in one command. Use fewer files, or shorter names.")


def _size(text: str) -> int:
    return len(text.encode())
