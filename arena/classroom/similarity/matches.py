"""Find the passages that two programs share, so that they can be shown side by side.

The programs are given as n-grams, which are hashes of a fixed number of tokens in a row.
"""

from dataclasses import dataclass

import numpy as np

from arena.classroom.similarity.ngrams import NGRAM_TOKENS, CodeHashes, Hashes
from arena.classroom.similarity.result import Excerpt, ExcerptPair

_MAX_PASSAGES = 12
_MAX_EXCERPT_LINES = 60
_MAX_LINE_CHARS = 240
_MAX_GAP_TOKENS = 2 * NGRAM_TOKENS
"""A passage continues across a gap of this size, so that a small edit does not split it."""


@dataclass
class _Passage:
    """A passage is given by where its first and its last n-gram start. Each is a token index in both programs."""

    start: tuple[int, int]
    end: tuple[int, int]


def find_matching_passages(first: CodeHashes, second: CodeHashes, shared_ngrams: Hashes) -> tuple[ExcerptPair, ...]:
    """Return the longest passages that are made of the shared n-grams, in the order of the first program."""
    shared_in_second = np.flatnonzero(np.isin(second.ngrams, shared_ngrams))
    index_in_second = {int(second.ngrams[index]): int(index) for index in shared_in_second}
    passages: list[_Passage] = []
    for first_index in np.flatnonzero(np.isin(first.ngrams, shared_ngrams)).tolist():
        second_index = index_in_second[int(first.ngrams[first_index])]
        indexes = first_index, second_index
        if (
            passages
            and _continues_passage(first, passages[-1].end[0], first_index)
            and _continues_passage(second, passages[-1].end[1], second_index)
        ):
            passages[-1].end = indexes
        else:
            passages.append(_Passage(indexes, indexes))
    longest = sorted(passages, key=lambda passage: passage.start[0] - passage.end[0])[:_MAX_PASSAGES]
    return tuple(
        (
            _make_excerpt(first, passage.start[0], passage.end[0]),
            _make_excerpt(second, passage.start[1], passage.end[1]),
        )
        for passage in sorted(longest, key=lambda passage: passage.start)
    )


def _continues_passage(code: CodeHashes, earlier: int, later: int) -> bool:
    """Return whether the token at `later` comes shortly after the one at `earlier`, in the same file."""
    return 0 < later - earlier <= _MAX_GAP_TOKENS and bool(code.file_numbers[earlier] == code.file_numbers[later])


def _make_excerpt(code: CodeHashes, first_ngram: int, last_ngram: int) -> Excerpt:
    file = code.files[code.file_numbers[first_ngram]]
    first_line = int(code.lines[first_ngram])
    last_line = int(code.lines[last_ngram + NGRAM_TOKENS - 1])
    lines = file.text.split("\n", last_line)[first_line - 1 : last_line][:_MAX_EXCERPT_LINES]
    return Excerpt(
        file.path, first_line, last_line, tuple(_shorten_line(line.expandtabs(4).rstrip()) for line in lines)
    )


def _shorten_line(line: str) -> str:
    return line if len(line) <= _MAX_LINE_CHARS else f"{line[:_MAX_LINE_CHARS]}..."
