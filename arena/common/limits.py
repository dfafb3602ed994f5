"""Define the time and the memory that a bot may use, and format such amounts."""

from dataclasses import dataclass

MB = 1 << 20


@dataclass(frozen=True)
class Limits:
    """These are a league's limits, in the form that the `hello` message gives them."""

    move_ms: int = 1000
    startup_ms: int = 10_000
    memory_mb: int = 512
    bank_ms: int = 0
    """The bank is extra time for each game. A turn that takes longer than `move_ms` spends it."""


NO_TIME_LIMIT_MS = 2**31 - 1


def format_duration(milliseconds: float) -> str:
    return f"{milliseconds / 1000:g} s" if milliseconds >= 1000 else f"{milliseconds:g} ms"


def format_size(size: int) -> str:
    return f"{round(size / MB, 1):,g} MB" if size >= MB else f"{round(size / 1024, 1):g} KB"
