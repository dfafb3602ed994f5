"""Keeps untrusted text harmless, and words small things the same way everywhere."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import IO, Any

# Control characters, line separators, direction overrides and lone surrogates; tab and newline stay.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str | bytes) -> str:
    """Text with everything that a terminal would obey spelled out, such as \\x1b."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str | bytes) -> str:
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def quote(text: str | bytes, width: int = 200) -> str:
    return f"`{one_line(text[:width])}{'...' if len(text) > width else ''}`"


def spreadsheet_text(value: object) -> object:
    """A CSV cell that no spreadsheet runs as a formula and no terminal obeys."""
    if not isinstance(value, str):
        return value
    return "'" + one_line(value) if value.lstrip(" ").startswith(_FORMULA_STARTS) else printable(value)


def write_csv(rows: Sequence[Mapping[str, Any]], file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([map(spreadsheet_text, row) for row in rows[:1]])
    writer.writerows(map(spreadsheet_text, row.values()) for row in rows)


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    text = io.StringIO()
    write_csv(rows, text)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles accents.


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def squash(text: str) -> str:
    return "".join(words(text))


def distinguished(names: Sequence[str]) -> list[str]:
    """With a number after each repeat."""
    copies = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if copy == 1 else f"{name} ({copy})" for name, copy in zip(names, copies, strict=True)]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """ " Did you mean ...?" if one of the choices is close, or nothing."""
    close = get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def listing(items: Sequence[str], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(one_line(item[:200]) for item in items[:most]) + more


def redact(text: str) -> str:
    """Quote a requirement for a message. Any URL is left out, because it may hold a password."""
    words = re.sub(r"://\S*", "://...", text).split()
    return quote(" ".join("..." if ":" in word.rpartition("@")[0] else word for word in words), 120)
