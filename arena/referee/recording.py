"""A table's games as stored: zlib over two JSON lines a game, its events and its choices.

Events, not seeds, are the record, so that a replay outlives any change to the game's code.
"""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

_LEVEL = 3


class Recorder:
    def __init__(self) -> None:
        self._compressor = zlib.compressobj(_LEVEL)
        self._parts: list[bytes] = []

    def add(self, events: Sequence[dict[str, Any]], choices: Sequence[int]) -> None:
        lines = b"%b\n%b\n" % (msgspec.json.encode(events), msgspec.json.encode(choices))
        self._parts.append(self._compressor.compress(lines))

    def finish(self) -> bytes:
        return b"".join(self._parts) + self._compressor.flush()


class Recording:
    def __init__(self, data: bytes) -> None:
        self._lines = zlib.decompress(data).split(b"\n")[:-1]

    def lines(self) -> tuple[list[bytes], list[bytes]]:
        """Each game's events and each game's choices, as JSON."""
        return self._lines[::2], self._lines[1::2]

    def first(self, games: int) -> bytes:
        """The recording of only so many games."""
        return zlib.compress(b"".join(line + b"\n" for line in self._lines[: 2 * games]), _LEVEL)

    def events(self, index: int) -> list[dict[str, Any]]:
        return msgspec.json.decode(self._lines[2 * index], type=list[dict[str, Any]])

    def choices(self, index: int) -> list[int]:
        return msgspec.json.decode(self._lines[2 * index + 1], type=list[int])
