"""Finds the bot among what was sent, and its recipe: by `entry`, by its commands, or by detection."""

import posixpath
import re
from dataclasses import dataclass, replace

from arena.common.text import listing, one_line
from arena.league.bots.spec import Entry, Recipe, Unusable
from arena.league.bots.tree import Budget, Tree, resolved, subtree
from arena.submissions import wrappers
from arena.submissions.archives import unpack
from arena.submissions.languages import names
from arena.submissions.languages.detection import NO_RAR, detect
from arena.submissions.languages.entry import Ambiguous
from arena.submissions.languages.kits import is_from_a_kit
from arena.submissions.languages.recipes import built_by, with_what_it_leaves
from arena.submissions.languages.scanner import survey_of
from arena.submissions.languages.survey import Role, Survey, suffix_of
from arena.submissions.manifest import Manifest, read_manifest

_WORD_OF_A_COMMAND = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"]+)""")

_MOST_OPENED = 3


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
    chosen, notes = _loose_or_packed(tree)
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


def _loose_or_packed(tree: Tree) -> tuple[Tree, tuple[str, ...]]:
    """Choose between loose source files and an archive beside them, which may hold the real bot.

    Return the bot's files, and what to tell its author. Raise Unusable if the choice is unclear.
    """
    packed = [path for path, data in sorted(tree.items()) if isinstance(data, bytes) and _may_hold_a_bot(path)]
    if not packed or not (loose := survey_of(tree)).roles:
        return tree, ()
    own = _own_work(loose)
    packed = [path for path in packed[:20] if not _is_loaded_by(own, path, loose)]
    bots, unopened = {}, packed[_MOST_OPENED:]
    for path in packed[:_MOST_OPENED]:
        try:
            if suffix_of(path) == ".rar":
                raise Unusable(NO_RAR)
            files = wrappers.opened(path, tree)
        except Unusable as problem:
            if not own:
                raise Unusable(f"Its bot seems to be in {one_line(path)}. {problem}", problem.blame) from None
            unopened.append(path)
        else:
            if _holds_another_bot(survey_of(files), loose):
                bots[path] = files
    if not bots:
        return tree, (f"{listing(unopened)} was not opened.",) if unopened else ()
    if own or len(bots) > 1:
        beside = f", or the files beside it ({listing(own, 3)})" if own else ""
        raise Ambiguous(f"Which is the bot: {listing(list(bots))}{beside}? They differ.", max(bots))
    [(path, files)] = bots.items()
    return files, (f"It was taken from {one_line(path)}. Not used, from beside that: {listing(list(loose.roles))}.",)


def _may_hold_a_bot(path: str) -> bool:
    is_packed = unpack.is_archive(path) or suffix_of(path) == ".rar"
    return is_packed and path.count("/") <= 1 and "node_modules/" not in path and not names.signs_of_being_aside(path)


def _own_work(loose: Survey) -> list[str]:
    """The files that are part of a bot, or are named as one, and are not the kit's."""
    bots = [path for path, role in loose.roles.items() if role >= Role.PERHAPS_BOT]
    named = [path for path in loose.roles if names.entry_rank(path) is not None or names.is_a_strategy(path)]
    return sorted(path for path in loose.used_by(*bots, *named) if not is_from_a_kit(path, loose.code[path]))


def _is_loaded_by(files: list[str], archive: str, loose: Survey) -> bool:
    return any(posixpath.basename(archive).encode() in loose.readable.get(file, b"") for file in files)


def _holds_another_bot(packed: Survey, loose: Survey) -> bool:
    """Not just the same files, zipped where they lay, or the kit as it was handed out."""
    known = set(loose.code.values())
    is_a_bot = Role.BOT in packed.roles.values() or any(map(names.is_a_strategy, packed.roles))
    return is_a_bot and any(data not in known and not is_from_a_kit(path, data) for path, data in packed.code.items())
