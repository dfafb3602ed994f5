"""What stands for a built-in bot's source: its declared version, so that only a change of behaviour is a change."""

import hashlib
import importlib.util
from pathlib import Path

from arena.games.interface import Game

RANDOM_VERSION = 1

# Stores hold this hash for version 1, from when a built-in was known by the text of its module.
_RELEASED_RANDOM = {
    "arena.sdk.builtin:choose_at_random": "a12a7fc16f098ae696987b958904a26c223f8fe152ed62ea57f7065a7740ed26",
}


def declared_version(game: Game, name: str) -> int | None:
    return game.bot_versions.get(name) if name in game.bots else RANDOM_VERSION


def builtin_source(game: Game, name: str, target: str) -> str:
    """`target` is its "module:callable". A plug-in's bot that declares no version is known by its module's text."""
    version = declared_version(game, name)
    if version is None:
        module = importlib.util.find_spec(target.partition(":")[0])
        code = Path(module.origin).read_bytes() if module and module.origin else b""
        return hashlib.sha256(target.encode() + code).hexdigest()
    released = {**_RELEASED_RANDOM, **game.released_bot_hashes}
    if version == 1 and target in released:
        return released[target]
    return hashlib.sha256(f"{game.name}:{name}:{version}".encode()).hexdigest()
