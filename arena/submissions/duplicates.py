"""Find the submissions that are the same program. Their games are pooled, so that they get the same points."""

import hashlib
import posixpath
import re
from collections.abc import Iterable

import msgspec

from arena.league.bots.cache import decode_tree
from arena.league.bots.tree import Tree, is_document
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.submissions.manifest import MANIFEST_NAMES

_READS_OWN_FILE_NAME = re.compile(rb"__file__|__FILE__|__filename|argv\[0\]|\$0\b|import\.meta|os\.Args\[0\]")


def program_keys(store: StoreReader, bots: Iterable[StoredBot]) -> dict[str, str]:
    """Return a key for each version id. Two versions have the same key only if they are the same program."""
    return {
        bot.version: _program_key(bot, decode_tree(store.source(bot))) if bot.source_kept else bot.fingerprint
        for bot in bots
    }


def _program_key(bot: StoredBot, tree: Tree) -> str:
    assert bot.program is not None
    program = bot.program
    recipe = program.recipe
    files = _files_affecting_play(tree)
    entry_point = recipe.file
    if len(files) == 1 and not (recipe.run or recipe.build):
        [content] = files.values()
        if isinstance(content, bytes) and not _READS_OWN_FILE_NAME.search(content):
            # Students name a single file after themselves, so its name is ignored.
            files = {"": content}
            entry_point = ""
    recipe_fields = [recipe.language, recipe.project, recipe.with_kit, recipe.build, recipe.run, entry_point]
    settings = [program.args, dict(program.env), program.environments]
    return hashlib.sha256(msgspec.msgpack.encode([files, recipe_fields, settings], order="sorted")).hexdigest()


def _files_affecting_play(tree: Tree) -> Tree:
    """Return the files that can affect play.

    Documents and the bot.yaml are left out unless the code names them. The commands in a bot.yaml are already in the
    recipe.
    """
    code = {path: data for path, data in tree.items() if not is_document(path) and path.lower() not in MANIFEST_NAMES}
    texts = [data for data in code.values() if isinstance(data, bytes)]
    others = sorted(tree.keys() - code.keys())
    return code | {path: tree[path] for path in others if _is_named_in_code(path, texts)}


def _is_named_in_code(path: str, texts: list[bytes]) -> bool:
    """Return whether the file's name ends a quoted path in the code.

    Other mentions do not count, because a starter kit's comments mention its README.
    """
    name = posixpath.basename(path).encode()
    return any(name + quote in text for text in texts for quote in (b'"', b"'"))
