"""Finds the submissions that are the same program, whose games are pooled so that they get the same points."""

import hashlib
import posixpath
import re
from collections.abc import Iterable

import msgspec

from arena.league.bots.cache import tree_in
from arena.league.bots.tree import Tree, is_document
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.submissions.manifest import MANIFEST_NAMES

_KNOWS_ITS_NAME = re.compile(rb"__file__|__FILE__|__filename|argv\[0\]|\$0\b|import\.meta|os\.Args\[0\]")


def programs_of(store: StoreReader, bots: Iterable[StoredBot]) -> dict[str, str]:
    """By version, a key that is equal only for twins."""
    return {bot.version: _key(bot, tree_in(store.source(bot))) if bot.source_kept else bot.fingerprint for bot in bots}


def _key(bot: StoredBot, tree: Tree) -> str:
    assert bot.program is not None
    recipe, program = bot.program.recipe, bot.program
    files, runs = _files_that_play(tree), recipe.file
    [(_, only), *others] = files.items() or [("", "")]
    if not others and isinstance(only, bytes) and not (recipe.run or recipe.build or _KNOWS_ITS_NAME.search(only)):
        files, runs = {"": only}, ""  # Students name a lone file after themselves.
    how = [recipe.language, recipe.project, recipe.with_kit, recipe.build, recipe.run, runs]
    settings = [program.args, dict(program.env), program.environments]
    return hashlib.sha256(msgspec.msgpack.encode([files, how, settings], order="sorted")).hexdigest()


def _files_that_play(tree: Tree) -> Tree:
    """Not a report that no code names, nor a bot.yaml: what that says of how to run is in the recipe."""
    code = {path: data for path, data in tree.items() if not is_document(path) and path.lower() not in MANIFEST_NAMES}
    texts = [data for data in code.values() if isinstance(data, bytes)]
    others = sorted(tree.keys() - code.keys())
    return code | {path: tree[path] for path in others if _is_read(path, texts)}


def _is_read(path: str, texts: list[bytes]) -> bool:
    """A kit's comments speak of its README, so only a name that ends a quoted path counts."""
    name = posixpath.basename(path).encode()
    return any(name + quote in text for text in texts for quote in (b'"', b"'"))
