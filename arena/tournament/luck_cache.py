"""A luck model's fitted weights in the cache, so that other results under the same rules need no fitting."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from arena.games.interface import LuckModel
from arena.games.registry import GameSpec
from arena.league.bots.cache import cache_folder

_DIGEST_SIZE = 32


def cached_weights(game: GameSpec, model: LuckModel, seats: int) -> bytes | None:
    path = _path(game, model, seats)
    with suppress(OSError):
        data = path.read_bytes()
        digest, weights = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
        if digest == hashlib.sha256(weights).digest():
            path.touch()  # Pruning goes by the last use.
            return weights
    return None


def keep_weights(game: GameSpec, model: LuckModel, seats: int, weights: bytes) -> None:
    """Half a file, from a full disk or from two runs at once, fails its digest and is fitted again."""
    with suppress(OSError):
        _path(game, model, seats).write_bytes(hashlib.sha256(weights).digest() + weights)


def _path(game: GameSpec, model: LuckModel, seats: int) -> Path:
    key = msgspec.json.encode([game.name, game.version, game.rules, model.version, seats], order="sorted")
    return cache_folder("luck") / hashlib.sha256(key).hexdigest()
