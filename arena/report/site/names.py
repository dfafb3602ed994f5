"""Format bots' names so that no two look alike.

Long names are shortened here, because a browser would cut off their ends, which is often where they differ.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from arena.common.text import number_duplicates

_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_CONTEXT_LENGTH = 2
"""A shortened name keeps this many characters before the first one that differs."""
_SHORT_LENGTH = 20
_MAX_UNBROKEN_LENGTH = 12
_BREAK_POINT = re.compile(r"(?<=[_./])(?=[^\W_])|(?<=[a-z]{2})(?=[A-Z][a-z])")
# These characters, such as fillers and variation selectors, draw nothing although they are not format characters.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]")
_EXTRA_SPACES = re.compile(r"^ +| +$| {2,}")


@dataclass(frozen=True)
class Label:
    full: str
    pieces: list[str]
    """The full name is split into these pieces. A line may break between them."""
    short: str


def labels(names: Collection[str]) -> dict[str, Label]:
    full, short = display_names(names), shorten_names(names, _SHORT_LENGTH)
    return {name: Label(full[name], _split_at_break_points(full[name]), short[name]) for name in names}


def display_names(names: Iterable[str]) -> dict[str, str]:
    """Map each name to the text to display.

    That is the name itself, unless it differs from another only in white space or invisible characters. Those
    characters are then spelled out.
    """
    distinct = list(dict.fromkeys(names))
    return dict(zip(distinct, _make_distinct(distinct), strict=True))


def shorten_names(names: Iterable[str], width: int) -> dict[str, str]:
    """Map each name to a short form of at most `width` characters.

    A form is longer only if it needs an addition to differ from another.
    """
    full = display_names(names)
    short = {name: _cut_middle(name, width) for name in full.values()}
    for _ in range(2):  # After one pass, some names of a group may still look the same as each other.
        for group in _colliding_groups(short):
            differs_at = len(commonprefix(group))  # noqa: RUF071 (These are not paths.)
            short |= {name: _cut_around(name, differs_at, width) for name in group}
    return dict(zip(full, _make_distinct([short[name] for name in full.values()]), strict=True))


def _split_at_break_points(name: str) -> list[str]:
    return _BREAK_POINT.split(name) if len(name) > _MAX_UNBROKEN_LENGTH else [name]


def _make_distinct(texts: Sequence[str]) -> list[str]:
    appearances = Counter(map(_visible_text, {"", *texts}))
    return number_duplicates(
        [_spell_out_invisible(text) if appearances[_visible_text(text)] > 1 else text for text in texts]
    )


def _visible_text(text: str) -> str:
    """Return a text as a browser shows it: without invisible characters, and with white space collapsed."""
    return " ".join("".join(letter for letter in text if not _is_invisible(letter)).split())


def _spell_out_invisible(text: str) -> str:
    letters = (ascii(letter)[1:-1] if letter.isspace() or _is_invisible(letter) else letter for letter in text)
    return _EXTRA_SPACES.sub(lambda spaces: "\N{OPEN BOX}" * len(spaces[0]), "".join(letters))


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf" or bool(_BLANK.match(letter))


def _cut_middle(name: str, width: int) -> str:
    """Shorten a name by cutting out its middle."""
    if len(name) <= width:
        return name
    head = width // 2
    return name[:head] + _ELLIPSIS + name[head + 1 - width :]


def _cut_around(name: str, position: int, width: int) -> str:
    """Shorten a name to its start and the part around `position`."""
    if len(name) <= width:
        return name
    head = width // 4
    tail_width = width - head - 1
    start = min(position - _CONTEXT_LENGTH, len(name) - tail_width)
    rest = name[start:]
    return name[:head] + _ELLIPSIS + (rest if len(rest) <= tail_width else rest[: tail_width - 1] + _ELLIPSIS)


def _colliding_groups(short: dict[str, str]) -> list[list[str]]:
    """Return the groups of names that have the same short form."""
    groups = defaultdict(list)
    for name, shown in short.items():
        groups[shown].append(name)
    return [group for group in groups.values() if len(group) > 1]
