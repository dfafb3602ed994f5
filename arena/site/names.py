"""Shortens names so that no two look alike. A browser would cut their ends, which is often where they differ."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from arena.text import distinguished

_CUT = "\N{HORIZONTAL ELLIPSIS}"
_LEAD_IN = 2
"""Characters kept before the first one that differs."""


def shortened(names: Iterable[str], width: int) -> dict[str, str]:
    """By name. Each is at most `width` characters, but for a number after those that would still be the same."""
    short = {name: _ends_of(name, width) for name in names}
    for _ in range(2):  # Those that differ at one place may be alike there in pairs.
        for group in _alike(short):
            differs_at = len(commonprefix(group))
            short |= {name: _around(name, differs_at, width) for name in group}
    return dict(zip(short, distinguished(list(short.values())), strict=True))


def _ends_of(name: str, width: int) -> str:
    if len(name) <= width:
        return name
    head = width // 2
    return name[:head] + _CUT + name[head + 1 - width :]


def _around(name: str, position: int, width: int) -> str:
    if len(name) <= width:
        return name
    head = width // 4
    room = width - head - 1
    start = min(position - _LEAD_IN, len(name) - room)
    rest = name[start:]
    return name[:head] + _CUT + (rest if len(rest) <= room else rest[: room - 1] + _CUT)


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, shown in short.items():
        groups[shown].append(name)
    return [group for group in groups.values() if len(group) > 1]
