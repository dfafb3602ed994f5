"""Finds the passages that two programs share, to be shown side by side."""

from dataclasses import dataclass

import numpy as np

from arena.classroom.similarity.fingerprints import RUN, Code, Hashes
from arena.classroom.similarity.result import Excerpt, Match

_MOST_MATCHES = 12
_MOST_LINES = 60
_LONGEST_LINE = 240
_WIDEST_GAP = 2 * RUN
"""A passage goes on over a small edit."""


@dataclass
class _Passage:
    """Where its first and its last run start, in either program."""

    first: tuple[int, int]
    last: tuple[int, int]


def matches_between(one: Code, other: Code, shared: Hashes) -> tuple[Match, ...]:
    """The longest, in the order of the first program."""
    place_in_other = {int(other.runs[place]): int(place) for place in np.flatnonzero(np.isin(other.runs, shared))}
    passages: list[_Passage] = []
    for place in np.flatnonzero(np.isin(one.runs, shared)).tolist():
        here = place, place_in_other[int(one.runs[place])]
        if passages and all(map(_follows, (one, other), passages[-1].last, here)):
            passages[-1].last = here
        else:
            passages.append(_Passage(here, here))
    longest = sorted(passages, key=lambda passage: passage.first[0] - passage.last[0])[:_MOST_MATCHES]
    return tuple(
        (_excerpt(one, passage.first[0], passage.last[0]), _excerpt(other, passage.first[1], passage.last[1]))
        for passage in sorted(longest, key=lambda passage: passage.first)
    )


def _follows(code: Code, earlier: int, later: int) -> bool:
    return 0 < later - earlier <= _WIDEST_GAP and bool(code.file_numbers[earlier] == code.file_numbers[later])


def _excerpt(code: Code, first_run: int, last_run: int) -> Excerpt:
    file = code.files[code.file_numbers[first_run]]
    first, last = int(code.lines[first_run]), int(code.lines[last_run + RUN - 1])
    lines = file.text.split("\n", last)[first - 1 : last][:_MOST_LINES]
    return Excerpt(file.path, first, last, tuple(_shortened(line.expandtabs(4).rstrip()) for line in lines))


def _shortened(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
