"""Interpret the names of files and folders. Names only decide between files that have the same role.

A secondary file is one whose path suggests that it is not the real bot, such as `old/bot.py` or `test_bot.py`.
"""

import posixpath
import re

from arena.submissions.paths import stem_of

ENTRY_NAMES = ("main", "bot", "__main__", "index")

_DISCARDED_WORDS = (
    "old older backup backups bak orig original previous prev archive archived legacy test tests tester testing"
)
_SECONDARY_WORDS = """
    draft drafts spec example examples sample samples demo bench benches benchmark benchmarks debug train training tune
    baseline opponent opponents sparring dummy random template starter tools setup conftest
"""
_LATER_VERSION_WORDS = """
    final finale new newer newest latest last fix fixed update updated improved better best revised corrected copy copie
    resubmit resubmitted resubmission my mine
"""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Browsers, Canvas, Windows and macOS add these marks to a second file with the same name.
_COPY_MARK = re.compile(r"(?i)(?: ?\(\d+\)|-\d+| \d+|(?: -)? (?:copy|copie)(?: \d+)?)$")


def entry_rank(path: str) -> int | None:
    """Return how usual the file's name is for an entry point, where 0 is the most usual.

    Return None for other names.
    """
    stem = stem_of(path).lower()
    return ENTRY_NAMES.index(stem) if stem in ENTRY_NAMES else None


def count_secondary_words(path: str) -> int:
    """Count the words in the path that suggest a secondary file, as in `old/` and `test_bot.py`."""
    return len(_words(path).intersection((_DISCARDED_WORDS + _SECONDARY_WORDS).split()))


def is_secondary_to(path: str, chosen: str) -> bool:
    return count_secondary_words(path) > count_secondary_words(chosen)


def is_discarded(path: str, chosen: str) -> bool:
    """Return whether the path clearly marks a discarded file or a test, with a word that `chosen` does not have.

    `bot_old.py` does, and `random_forest.py` does not.
    """
    return not (_words(path) - _words(chosen)).isdisjoint(_DISCARDED_WORDS.split())


def is_first_version(path: str, chosen: str) -> bool:
    return _words(path) - _words(chosen) in ({"v", "0"}, {"v", "1"})


def has_strategy_name(path: str) -> bool:
    return "strateg" in stem_of(path).lower()


def may_be_later_than(path: str, chosen: str) -> bool:
    """Return whether the path suggests a later version, as `bot_v2.py`, `final.py` and `v2/bot.py` do for `bot.py`."""
    if is_secondary_to(path, chosen):
        return False
    extra_words = _words(path) - _words(chosen)
    if not extra_words.isdisjoint(_LATER_VERSION_WORDS.split()):
        return True
    return any(word.isdecimal() and word.lstrip("0") not in ("", "1") for word in extra_words)


def is_named_after(path: str, other: str) -> bool:
    return stem_of(other).lower() in stem_of(path).lower() and path.endswith(posixpath.splitext(other)[1])


def is_copy_of(path: str, other: str) -> bool:
    """Return whether the two paths differ at most by a copy mark such as ` (1)`, on either of them.

    `part-1.c` and `part-2.c` are a series, and not two downloads of one file.
    """
    is_a_series = all(re.search(r"[ -]\d+$", stem_of(file)) for file in (path, other))
    return without_copy_mark(path) == without_copy_mark(other) and not is_a_series


def without_copy_mark(path: str) -> str:
    """Return the path without copy marks: `bot (1).py` becomes `bot.py`."""
    stem, suffix = posixpath.splitext(path)
    for _ in range(3):
        stem = stem[:-40] + _COPY_MARK.sub("", stem[-40:])
    return stem + suffix


def _words(path: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(posixpath.splitext(path)[0])}
