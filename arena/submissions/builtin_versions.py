"""What stands for a built-in bot's source: its declared version, so that only a change of behaviour is a change."""

import hashlib
import importlib.util
from pathlib import Path

from arena.games.interface import Game

RANDOM_VERSION = 1

# Stores hold these hashes for version 1, from when a built-in was known by the text of its module.
_STORED_AS = {
    "arena.sdk.builtin:choose_at_random": "a12a7fc16f098ae696987b958904a26c223f8fe152ed62ea57f7065a7740ed26",
    "arena.games.bouffon.bots.greedy:choose": "52aef7aa0dc0d40e1e87cc757993d5729d131f069dd962882bcf9835234de9dc",
    "arena.games.bouffon.bots.heuristic:choose": "88051705139ef51ddeeff14b2a92117e2e0e76991a27889c39a4dca0deadef17",
    "arena.games.bouffon.bots.search:choose": "6fba49278ae3c05c8a9009d0d488569605a730e044e92186f64c9f6d967ca739",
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
    if version == 1 and target in _STORED_AS:
        return _STORED_AS[target]
    return hashlib.sha256(f"{game.name}:{name}:{version}".encode()).hexdigest()
