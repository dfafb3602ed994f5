"""Finds the bot among what was sent, and its recipe: by `entry`, by its commands, or by detection."""

import posixpath
import re
from dataclasses import dataclass, replace

from arena.common.text import one_line
from arena.league.bots.spec import Entry, Recipe, Unusable
from arena.league.bots.tree import Budget, Tree, resolved, subtree
from arena.submissions import wrappers
from arena.submissions.archives import unpack
from arena.submissions.languages.detection import detect
from arena.submissions.languages.recipes import built_by, with_what_it_leaves
from arena.submissions.loose_archives import loose_or_packed
from arena.submissions.manifest import Manifest, read_manifest

_WORD_OF_A_COMMAND = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"]+)""")


@dataclass(frozen=True)
class Contents:
    tree: Tree
    entry: str | None = None
    """The file that a person has named."""
    notes: tuple[str, ...] = ()


def unpacked(files: Tree, entry: Entry, budget: Budget) -> Contents:
    """Raises Unusable."""
    try:
        tree = wrappers.unwrap(files, budget)
    except wrappers.SeveralArchives as several:
        if entry.entry is None:
            raise
        tree = several.tree
    tree = wrappers.repair(tree)
    try:
        manifest = read_manifest(tree)
    except Unusable:  # It is refused once its files are kept.
        return Contents(tree)
    if named := entry.entry or manifest.entry:
        return _at(named, tree)
    if entry.run or manifest.run or "run.sh" in tree:
        return Contents(tree)
    chosen, notes = loose_or_packed(tree)
    return Contents(chosen, None if chosen is tree else read_manifest(chosen).entry, notes)


def recipe_of(contents: Contents, entry: Entry, manifest: Manifest) -> Recipe:
    """The league's `entry` overrides a bot's own commands."""
    tree, own = contents.tree, Manifest() if entry.entry and contents.entry else manifest
    build, run = entry.build or own.build, entry.run or own.run
    if run:
        file = contents.entry or file_started_by(run, tree)
        recipe = with_what_it_leaves(Recipe("custom", build=build, run=run, file=file), tree)
    else:
        recipe = detect(tree, contents.entry)
        recipe = built_by(build, recipe) if build else recipe
    return _throughout(recipe, entry.entry or "", contents.notes)


def file_started_by(command: str, tree: Tree) -> str:
    """The program, if it is given by a path of the bot's own; or else the first of the bot's files that is named."""
    words = [match[1] or match[2] or match[3] or "" for match in _WORD_OF_A_COMMAND.finditer(command)]
    if words and "/" in words[0] and not words[0].startswith("/"):
        return posixpath.normpath(words[0])
    return next((path for path in map(posixpath.normpath, words) if path in tree), "")


def _throughout(recipe: Recipe, chosen: str, notes: tuple[str, ...]) -> Recipe:
    fallback = recipe.fallback and _throughout(recipe.fallback, chosen, notes)
    return replace(recipe.noting(*notes), chosen=chosen, fallback=fallback)


def _at(named: str, tree: Tree) -> Contents:
    """A folder or an archive becomes the whole bot. The path may start with folders that unwrapping has removed."""
    parts = posixpath.normpath(named.replace("\\", "/")).split("/")[-10:]
    paths = ["/".join(parts[start:]) for start in range(len(parts))]
    path = next((path for path in paths if resolved(tree, path)), paths[0])
    end = resolved(tree, path)
    if not end or (end in tree and not unpack.is_archive(end)):
        return Contents(tree, path)
    inner = (
        wrappers.opened(end, tree) if end in tree else wrappers.repair(wrappers.unwrap(subtree(tree, end), Budget()))
    )
    return Contents(inner, read_manifest(inner).entry, (f"Only what is in {one_line(path)} is used, as `entry` says.",))
