"""The job that turns a bot's source into hashes of its runs of tokens."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from time import process_time

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from arena.classroom.similarity.sources import SourceFile
from arena.classroom.similarity.tokens import lexemes_of, tokens_in
from arena.common.system.cpu_limit import TooSlow, cpu_limit
from arena.league.bots.spec import BotSpec

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]

RUN = 12
"""The fewest tokens in a row that count as a match."""
NO_RUN = 0

_WINDOW = 4
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power + 1, 2**64) for power in range(RUN)], np.uint64)
_CPU_SECONDS_A_FILE = 2.0
_CPU_SECONDS_A_BOT = 4.0


@dataclass(frozen=True)
class Code:
    """The arrays have an item for each token, file after file."""

    runs: Hashes
    """The hash of the run that starts there. NO_RUN near a file's end, and for a repeat: a table counts once."""
    file_numbers: NDArray[np.int32]
    lines: NDArray[np.int32]
    files: Sequence[SourceFile]
    too_slow: list[str]
    """The files that the lexer was stopped on."""

    @cached_property
    def distinct(self) -> Hashes:
        return self.runs[np.flatnonzero(self.runs != NO_RUN)]

    def winnowed(self) -> Hashes:
        """The least hash of each window. Two programs that share a few runs in a row share one of these."""
        if len(self.distinct) < _WINDOW:
            return self.distinct
        return np.unique(sliding_window_view(self.distinct, _WINDOW).min(axis=1))

    def covered_by(self, hashes: Hashes) -> Mask:
        """The tokens that lie in one of these runs."""
        starts = np.isin(self.runs, hashes)
        return np.convolve(starts, np.ones(RUN, bool))[: len(starts)] if len(starts) else starts


@dataclass(frozen=True)
class ReadCode:
    """It needs a worker, whose main thread can be interrupted."""

    files: Sequence[SourceFile]
    bots: Sequence[BotSpec] = ()

    def run(self) -> Code:
        runs, numbers, lines = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        too_slow, deadline = [], process_time() + _CPU_SECONDS_A_BOT
        for number, file in enumerate(self.files):
            if process_time() > deadline or (read := _read(file)) is None:
                too_slow.append(file.path)
                continue
            runs.append(read.runs)
            lines.append(read.lines)
            numbers.append(np.full(len(read.lines), number, np.int32))
        distinct = _without_repeats(np.concatenate(runs))
        return Code(distinct, np.concatenate(numbers), np.concatenate(lines), self.files, too_slow)


@dataclass(frozen=True)
class _ReadFile:
    runs: Hashes
    lines: NDArray[np.int32]


@lru_cache(maxsize=64)  # Much of a class may send the same library.
def _read(file: SourceFile) -> _ReadFile | None:
    try:
        with cpu_limit(_CPU_SECONDS_A_FILE):
            lexemes = lexemes_of(file)
    except (TooSlow, RecursionError):
        return None
    tokens = list(tokens_in(lexemes))
    ids = np.array([zlib.crc32(token.encode(errors="replace")) for _, token in tokens], np.uint64)
    runs = np.full(len(ids), NO_RUN, np.uint64)
    if len(ids) >= RUN:
        runs[: len(ids) - RUN + 1] = sliding_window_view(ids, RUN) @ _MULTIPLIERS
    line_starts = np.cumsum([0, *(len(line) + 1 for line in file.text.split("\n"))])
    lines = np.searchsorted(line_starts, [offset for offset, _ in tokens], side="right").astype(np.int32)
    return _ReadFile(runs, lines)


def _without_repeats(runs: Hashes) -> Hashes:
    hashes, first = np.unique(runs, return_index=True)
    kept = np.full_like(runs, NO_RUN)
    kept[first] = hashes
    return kept
