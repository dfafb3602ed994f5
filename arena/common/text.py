"""Make untrusted text safe to show, and format counts and lists in the same way everywhere."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import IO, Any

MAX_NAMES_SHOWN = 20
"""A message that lists students names at most this many."""
# This matches control characters (except tab and newline), line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MAX_FAILURE_CHARS = 240
_ERROR_LINE = re.compile(r"(Error|Exception)(:|$)|\berror\b")


def printable(text: str | bytes) -> str:
    """Return the text with an escape, such as \\x1b, in place of each character that could control a terminal."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str | bytes) -> str:
    """Return the text as one line that is safe to print."""
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def quote(text: str | bytes, width: int = 200) -> str:
    """Return the text in backticks, as one safe line, cut after `width` characters."""
    return f"`{one_line(text[:width])}{'...' if len(text) > width else ''}`"


def safe_csv_cell(value: object) -> object:
    """Return the value as a CSV cell that cannot run as a spreadsheet's formula or control a terminal."""
    if not isinstance(value, str):
        return value
    return "'" + one_line(value) if value.lstrip(" ").startswith(_FORMULA_STARTS) else printable(value)


def write_csv(rows: Sequence[Mapping[str, Any]], file: IO[str]) -> None:
    """Write the rows with safe cells, under a header that has the keys of the first row."""
    writer = csv.writer(file, lineterminator="\n")
    if rows:
        writer.writerow(map(safe_csv_cell, rows[0]))
    writer.writerows(map(safe_csv_cell, row.values()) for row in rows)


def csv_bytes(rows: Sequence[Mapping[str, Any]], titles_if_empty: Sequence[str] = ()) -> bytes:
    text = io.StringIO()
    if titles_if_empty and not rows:
        text.write(",".join(titles_if_empty) + "\n")
    write_csv(rows, text)
    return text.getvalue().encode("utf-8-sig")  # Without the byte-order mark, Excel garbles accents.


def normalised_words(text: str) -> list[str]:
    """Split text into lower-case words, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def letters_and_digits(text: str) -> str:
    """Return only the letters and digits of the text, in lower case and without accents."""
    return "".join(normalised_words(text))


def number_duplicates(names: Sequence[str]) -> list[str]:
    """Return the names, with a number added to each repeated one: "Ann", "Ann (2)"."""
    occurrences = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [
        name if occurrence == 1 else f"{name} ({occurrence})"
        for name, occurrence in zip(names, occurrences, strict=True)
    ]


def format_count(number: int, noun: str) -> str:
    """Return a number and its noun, such as "1 game" or "1,200 games"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?" if one of the choices is close to the word, and otherwise an empty string."""
    matches = get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{matches[0]}'?" if matches else ""


def format_list(items: Sequence[str], max_items: int = 8) -> str:
    """Join the first few items with commas, and say how many more there are."""
    more = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return ", ".join(one_line(item[:200]) for item in items[:max_items]) + more


def quote_redacted(text: str) -> str:
    """Quote a requirement for a message. Any URL is left out, because it may hold a password."""
    parts = re.sub(r"://\S*", "://...", text).split()
    return quote(" ".join("..." if ":" in part.rpartition("@")[0] else part for part in parts), 120)


def summarise_failure(failure: str) -> str:
    """Return the first line of a failure, and the first line after it that names an error."""
    first_line, *other_lines = failure.strip().splitlines() or [""]
    error_line = next(filter(_ERROR_LINE.search, other_lines), "")
    lines = [line.strip() for line in (first_line, error_line) if line]
    return " ".join(line if len(line) <= _MAX_FAILURE_CHARS else f"{line[:_MAX_FAILURE_CHARS]}..." for line in lines)
