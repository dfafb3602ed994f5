"""Fit weights to a game's rules with a progress bar, and keep them in the cache for other runs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from arena.common.progress import Progress, ProgressListener
from arena.games.registry import blaming_game
from arena.league.bots.cache import cache_folder

Fit = Callable[[Callable[[], object]], bytes]
"""This function returns the weights. It calls its argument after each step."""

_DIGEST_SIZE = 32


class _ListenerError(BaseException):
    """This carries an exception from the caller's listener out through the game's code, so the game is not blamed."""


class FittingProgress:
    """This shows one progress bar for several fits."""

    def __init__(self, game_name: str, total_steps: int, listener: ProgressListener) -> None:
        self._game_name = game_name
        self._total = total_steps
        self._listener = listener
        self._step_numbers = count(1)
        listener(Progress("fitting", 0, total_steps))

    def fit_and_cache(self, key: object, fit: Fit) -> bytes:
        """Return the fitted weights, and write them to the cache after their digest.

        A full disk or two runs at once can leave half a file. The digest then does not match, and the weights are
        fitted again.
        """
        try:
            with blaming_game(self._game_name):
                weights = bytes(fit(self._on_step))
        except _ListenerError as failure:
            raise failure.args[0] from None
        with suppress(OSError):
            _cache_path(key).write_bytes(hashlib.sha256(weights).digest() + weights)
        return weights

    def _on_step(self) -> None:
        try:
            self._listener(Progress("fitting", min(next(self._step_numbers), self._total), self._total))
        except Exception as error:
            raise _ListenerError(error) from None


def read_cached_weights(key: object) -> bytes | None:
    """Return the weights that an earlier run fitted for this key, if the cache has them."""
    path = _cache_path(key)
    with suppress(OSError):
        data = path.read_bytes()
        digest, weights = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
        if digest == hashlib.sha256(weights).digest():
            path.touch()  # The cache is pruned by the time of last use.
            return weights
    return None


def _cache_path(key: object) -> Path:
    return cache_folder("weights") / hashlib.sha256(msgspec.json.encode(key, order="sorted")).hexdigest()
