"""Encode and decode a table's games as they are stored.

A recording is compressed with zlib, and has two JSON lines for each game: its events and its choices. It holds events
and not seeds, so that a replay still works after any change to the game's code.
"""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

_COMPRESSION_LEVEL = 3


class Recorder:
    def __init__(self) -> None:
        self._compressor = zlib.compressobj(_COMPRESSION_LEVEL)
        self._parts: list[bytes] = []

    def add(self, events: Sequence[dict[str, Any]], choices: Sequence[int]) -> None:
        lines = b"%b\n%b\n" % (msgspec.json.encode(events), msgspec.json.encode(choices))
        self._parts.append(self._compressor.compress(lines))

    def finish(self) -> bytes:
        return b"".join(self._parts) + self._compressor.flush()


class Recording:
    def __init__(self, data: bytes) -> None:
        self._lines = zlib.decompress(data).split(b"\n")[:-1]

    def json_lines(self) -> tuple[list[bytes], list[bytes]]:
        """Return two lists of JSON lines: the events of each game, and the choices of each game."""
        return self._lines[::2], self._lines[1::2]

    def first_games(self, games: int) -> bytes:
        """Return a compressed recording of only the first `games` games."""
        return zlib.compress(b"".join(line + b"\n" for line in self._lines[: 2 * games]), _COMPRESSION_LEVEL)

    def events(self, index: int) -> list[dict[str, Any]]:
        return msgspec.json.decode(self._lines[2 * index], type=list[dict[str, Any]])

    def choices(self, index: int) -> list[int]:
        return msgspec.json.decode(self._lines[2 * index + 1], type=list[int])
