"""Trim what a bot or a build printed, so that it can be stored."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from arena.common.text import printable

_KEPT_BYTES_PER_END = 8192

NO_MOVE = 0


class LogPart(NamedTuple):
    """A log part is what a bot printed during one turn, or between turns."""

    move: int
    """The turn led to the event with this number, counted from 1 as in a replay. Between turns it is NO_MOVE."""
    text: str
    """The text is empty if all of it was trimmed."""


def join_log(parts: Iterable[LogPart]) -> str:
    return "".join(part.text for part in parts).strip("\n")


class Log:
    """A log keeps only the start and the end of what is written to it, and the move at which each part was written."""

    def __init__(self) -> None:
        self.current_move: Callable[[], int] | None = None
        """This is called only when something is written, so a bot that prints nothing costs no time."""
        self._head = self._tail = b""
        self._size = 0
        self._part_starts: list[tuple[int, int]] = []
        """Each item is the position of a part's first byte, and its move."""

    def write(self, data: bytes) -> None:
        if not data:
            return
        move = self.current_move() if self.current_move else NO_MOVE
        if not self._part_starts or self._part_starts[-1][1] != move:
            self._part_starts.append((self._size, move))
        self._size += len(data)
        free_bytes = _KEPT_BYTES_PER_END - len(self._head)
        self._head += data[:free_bytes]
        self._tail = (self._tail + data[free_bytes:][-_KEPT_BYTES_PER_END:])[-_KEPT_BYTES_PER_END:]

    @contextmanager
    def between_turns(self) -> Iterator[None]:
        """Let what is written inside this block belong to no move."""
        current_move, self.current_move = self.current_move, None
        try:
            yield
        finally:
            self.current_move = current_move

    @property
    def is_empty(self) -> bool:
        return not self._size

    def take(self) -> str:
        """Return the log's text and clear the log."""
        return join_log(self.take_parts())

    def take_parts(self) -> list[LogPart]:
        """Return the log's parts and clear the log."""
        gap_start, gap_end = len(self._head), self._size - len(self._tail)
        gap = f"\n[... {gap_end - gap_start:,} bytes trimmed ...]\n".encode() if gap_end > gap_start else b""
        parts = []
        for (start, move), (end, _) in pairwise([*self._part_starts, (self._size, NO_MOVE)]):
            data = self._head[start:end]
            if start <= gap_start < end:
                data += gap
            data += self._tail[max(0, start - gap_end) : max(0, end - gap_end)]
            parts.append(LogPart(move, printable(data)))
        self._head, self._tail, self._size, self._part_starts = b"", b"", 0, []
        return parts
