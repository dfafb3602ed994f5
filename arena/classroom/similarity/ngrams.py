"""Turn a bot's source into n-grams, which are hashes of a fixed number of tokens in a row."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from time import process_time

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from arena.classroom.similarity.sources import SourceFile
from arena.classroom.similarity.tokens import normalise_tokens, read_lexemes
from arena.common.system.cpu_limit import CpuLimitExceeded, cpu_limit
from arena.league.bots.spec import BotSpec

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]

NGRAM_TOKENS = 12
"""An n-gram has this many tokens, so a shorter match is not found."""
NO_NGRAM = 0

_WINNOW_WINDOW = 4
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power + 1, 2**64) for power in range(NGRAM_TOKENS)], np.uint64)
_MAX_CPU_SECONDS_PER_FILE = 2.0
_MAX_CPU_SECONDS_PER_BOT = 4.0


@dataclass(frozen=True)
class CodeHashes:
    """The code hashes describe one bot's source. Each array has an item for each token, file after file."""

    ngrams: Hashes
    """This is the hash of the n-gram that starts at each token.

    It is NO_NGRAM near the end of a file. It is also NO_NGRAM for an n-gram that came before, so that repeated code,
    such as a table of numbers, counts once.
    """
    file_numbers: NDArray[np.int32]
    lines: NDArray[np.int32]
    files: Sequence[SourceFile]
    too_slow: list[str]
    """These files were skipped, because the lexer ran out of time."""
    text_hash: int
    """This hashes the code with its names and constants, but without its comments and layout."""

    @cached_property
    def distinct_ngrams(self) -> Hashes:
        return self.ngrams[np.flatnonzero(self.ngrams != NO_NGRAM)]

    def winnowed(self) -> Hashes:
        """Return the fingerprints: the smallest hash of each window of n-grams. This method is known as winnowing.

        Two programs that share a whole window of n-grams also share a fingerprint.
        """
        if len(self.distinct_ngrams) < _WINNOW_WINDOW:
            return self.distinct_ngrams
        return np.unique(sliding_window_view(self.distinct_ngrams, _WINNOW_WINDOW).min(axis=1))

    def covered_by(self, hashes: Hashes) -> Mask:
        """Return a mask of the tokens that are part of one of these n-grams."""
        starts = np.isin(self.ngrams, hashes)
        return np.convolve(starts, np.ones(NGRAM_TOKENS, bool))[: len(starts)] if len(starts) else starts


@dataclass(frozen=True)
class HashCode:
    """This job hashes one bot's source files.

    It must run on a worker, because the time limit on the lexer can only interrupt a main thread.
    """

    files: Sequence[SourceFile]
    bots: Sequence[BotSpec] = ()

    def run(self) -> CodeHashes:
        ngrams = [np.zeros(0, np.uint64)]
        file_numbers = [np.zeros(0, np.int32)]
        lines = [np.zeros(0, np.int32)]
        too_slow = []
        text_hash = 0
        deadline = process_time() + _MAX_CPU_SECONDS_PER_BOT
        for number, file in enumerate(self.files):
            hashes = None if process_time() > deadline else _hash_file(file)
            if hashes is None:
                too_slow.append(file.path)
                continue
            ngrams.append(hashes.ngrams)
            lines.append(hashes.lines)
            text_hash += hashes.text_hash
            file_numbers.append(np.full(len(hashes.lines), number, np.int32))
        first_occurrences = _without_repeats(np.concatenate(ngrams))
        return CodeHashes(
            first_occurrences, np.concatenate(file_numbers), np.concatenate(lines), self.files, too_slow, text_hash
        )


@dataclass(frozen=True)
class _FileHashes:
    ngrams: Hashes
    lines: NDArray[np.int32]
    text_hash: int


@lru_cache(maxsize=64)  # Much of a class may send the same library.
def _hash_file(file: SourceFile) -> _FileHashes | None:
    """Return the n-gram and the line number at each token of a file, or None if the lexer cannot finish it."""
    try:
        with cpu_limit(_MAX_CPU_SECONDS_PER_FILE):
            lexemes = read_lexemes(file)
    except (CpuLimitExceeded, RecursionError):
        return None
    tokens = list(normalise_tokens(lexemes))
    token_hashes = np.array([zlib.crc32(token.encode(errors="replace")) for _, token in tokens], np.uint64)
    ngrams = np.full(len(token_hashes), NO_NGRAM, np.uint64)
    if len(token_hashes) >= NGRAM_TOKENS:
        ngrams[: len(token_hashes) - NGRAM_TOKENS + 1] = sliding_window_view(token_hashes, NGRAM_TOKENS) @ _MULTIPLIERS
    line_starts = np.cumsum([0, *(len(line) + 1 for line in file.text.split("\n"))])
    lines = np.searchsorted(line_starts, [offset for offset, _ in tokens], side="right").astype(np.int32)
    text = "".join(text.strip() for _, _, text in lexemes)
    return _FileHashes(ngrams, lines, zlib.crc32(text.encode(errors="replace")))


def _without_repeats(ngrams: Hashes) -> Hashes:
    """Return the n-grams with every occurrence after the first replaced by NO_NGRAM."""
    hashes, first_indexes = np.unique(ngrams, return_index=True)
    kept = np.full_like(ngrams, NO_NGRAM)
    kept[first_indexes] = hashes
    return kept
