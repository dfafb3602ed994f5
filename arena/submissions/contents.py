"""Finds the bot among what was sent, and its recipe: by `entry`, by its commands, or by detection."""

import posixpath
import re
from dataclasses import dataclass, replace

from arena.bots.spec import Entry, Recipe, Unusable
from arena.bots.tree import Budget, Tree, resolved, subtree
from arena.languages import names
from arena.languages.detection import built_by, detect, unused_beside
from arena.languages.entry import Ambiguous, choose_entry, is_unchanged_kit
from arena.languages.kits import is_from_a_kit
from arena.languages.survey import Role, Survey, stem_of, suffix_of
from arena.languages.surveying import survey_of
from arena.submissions import archives, packing
from arena.submissions.manifest import Manifest, read_manifest
from arena.text import listing, one_line

_WORD_OF_A_COMMAND = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"]+)""")
_MOST_ARCHIVES = 3


@dataclass(frozen=True)
class Contents:
    tree: Tree
    entry: str | None = None
    """The file that a person has named."""
    notes: tuple[str, ...] = ()


def unpacked(files: Tree, entry: Entry, budget: Budget) -> Contents:
    """Raises Unusable."""
    try:
        tree = packing.unwrap(files, budget)
    except packing.SeveralArchives as several:
        if entry.entry is None:
            raise
        tree = several.tree
    tree = packing.repair(tree)
    try:
        manifest = read_manifest(tree)
    except Unusable:  # It is refused once its files are kept.
        return Contents(tree)
    if named := entry.entry or manifest.entry:
        return _at(named, tree)
    if entry.run or manifest.run or "run.sh" in tree:
        return Contents(tree)
    return _or_its_archive(tree)


def recipe_of(contents: Contents, entry: Entry, manifest: Manifest) -> Recipe:
    """The league's `entry` overrides a bot's own commands."""
    tree, own = contents.tree, Manifest() if entry.entry and contents.entry else manifest
    build, run = entry.build or own.build, entry.run or own.run
    if run:
        file = contents.entry or file_started_by(run, tree)
        recipe = Recipe("custom", build=build, run=run, file=file, unused=unused_beside(file, tree))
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
    if not end or (end in tree and not archives.is_archive(end)):
        return Contents(tree, path)
    inner = _opened(end, tree) if end in tree else packing.repair(packing.unwrap(subtree(tree, end), Budget()))
    return Contents(inner, read_manifest(inner).entry, (f"Only what is in {one_line(path)} is used, as `entry` says.",))


def _opened(archive: str, tree: Tree) -> Tree:
    return packing.repair(packing.unwrap({archive: tree[archive]}, Budget()))


def _or_its_archive(tree: Tree) -> Contents:
    """An archive beside loose source files may hold the real bot."""
    packed = [path for path, data in sorted(tree.items()) if isinstance(data, bytes) and _may_hold_a_bot(path)]
    if not packed or not (loose := survey_of(tree)).roles:
        return Contents(tree)
    packed = [
        path
        for path in packed
        if not any(posixpath.basename(path).encode() in loose.code[file] for file in _bots(loose))
    ]
    own_bots = [file for file in _bots(loose) if not is_unchanged_kit(file, loose)]
    is_edited = bool(own_bots) or any(
        stem_of(file).lower() == "strategy" for file in loose.roles if not is_unchanged_kit(file, loose)
    )
    others, unopened = {}, packed[_MOST_ARCHIVES:]
    for path in packed[:_MOST_ARCHIVES]:
        try:
            if suffix_of(path) == ".rar":
                raise Unusable("It is a .rar archive, which arena cannot open. Submit a .zip.")
            inner = _opened(path, tree)
        except Unusable as problem:
            if not is_edited:
                raise Unusable(f"Its bot seems to be in {one_line(path)}. {problem}", problem.blame) from None
            unopened.append(path)
            continue
        if _holds_another_bot(survey_of(inner), loose):
            others[path] = inner
    if not others:
        return Contents(tree, notes=(f"{listing(unopened)} was not opened.",) if unopened else ())
    if is_edited or len(others) > 1:
        beside = [choose_entry(loose)] if is_edited else []
        raise Ambiguous(f"Which is the bot: {listing([*beside, *others])}? They differ.", max(others))
    [(path, inner)] = others.items()
    aside = listing(sorted(loose.roles))
    return Contents(
        inner,
        read_manifest(inner).entry,
        (f"It was taken from {one_line(path)}. Not used, from beside that: {aside}.",),
    )


def _may_hold_a_bot(path: str) -> bool:
    is_packed = archives.is_archive(path) or suffix_of(path) == ".rar"
    return is_packed and path.count("/") <= 1 and "node_modules/" not in path and not names.signs_of_being_aside(path)


def _bots(survey: Survey) -> list[str]:
    return [path for path, role in survey.roles.items() if role >= Role.PERHAPS_BOT][:50]


def _holds_another_bot(packed: Survey, loose: Survey) -> bool:
    """Not just the same files, zipped where they lay, or the kit as it was handed out."""
    is_a_bot = Role.BOT in packed.roles.values() or any(stem_of(path).lower() == "strategy" for path in packed.roles)
    known = set(loose.code.values())
    new = (path for path, data in packed.code.items() if data not in known and not is_from_a_kit(path, data))
    return is_a_bot and any(new)
