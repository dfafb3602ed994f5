"""Compute the source hash of a built-in bot from its declared version.

The hash ignores the bot's code, so the bot counts as changed only when its behaviour changes.
"""

import hashlib
import importlib.util
from pathlib import Path

from arena.games.interface import Game

RANDOM_VERSION = 1

# Existing stores hold this hash for version 1. It is the hash of the module's text as it was released.
_RELEASED_RANDOM_HASHES = {
    "arena.sdk.builtin:choose_at_random": "a12a7fc16f098ae696987b958904a26c223f8fe152ed62ea57f7065a7740ed26",
}


def declared_version(game: Game, name: str) -> int | None:
    return game.bot_versions.get(name) if name in game.bots else RANDOM_VERSION


def builtin_source_hash(game: Game, name: str, target: str) -> str:
    """Return the hash that stands for a built-in bot's source.

    `target` is the bot's "module:callable". A plug-in's bot that declares no version is hashed by its module's text.
    """
    version = declared_version(game, name)
    if version is None:
        module = importlib.util.find_spec(target.partition(":")[0])
        code = Path(module.origin).read_bytes() if module and module.origin else b""
        return hashlib.sha256(target.encode() + code).hexdigest()
    released_hashes = {**_RELEASED_RANDOM_HASHES, **game.released_bot_hashes}
    if version == 1 and target in released_hashes:
        return released_hashes[target]
    return hashlib.sha256(f"{game.name}:{name}:{version}".encode()).hexdigest()
