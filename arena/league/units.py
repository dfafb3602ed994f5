"""Read durations, sizes, shares, table sizes and paths as people write them."""

import os
import re
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from arena.common.document.nodes import Node, argument_node, parse_decimal, parse_integer
from arena.common.limits import MB

_MS_PER_SHORT_UNIT = (
    dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1.0)
    | dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1000.0)
    | dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60_000.0)
)
_MS_PER_UNIT = (
    _MS_PER_SHORT_UNIT
    | dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3_600_000.0)
    | dict.fromkeys(("d", "day", "days"), 86_400_000.0)
)
_MB_PER_UNIT = (
    dict.fromkeys(("k", "kb", "kib", "ko"), 1 / 1024)
    | dict.fromkeys(("m", "mb", "mib", "mo"), 1.0)
    | dict.fromkeys(("g", "gb", "gib", "go"), 1024.0)
)
_QUANTITY = re.compile(r"([\d.,_ ]{1,40}?) ?([a-z]+)")
_RANGE = re.compile(r"(\d{1,4}) *(?:-|\u2013|\u2014|\.\.|to) *(\d{1,4})", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

MAX_TIME_LIMIT_MS = 24 * 3_600_000
MEMORY_MB_RANGE = range(16, 256 * 1024 + 1)


def read_seed(node: Node) -> int:
    return node.integer(-(2**256), 2**256)


def read_milliseconds(node: Node, minimum: int = 1) -> int:
    fix = f"Write a time with its unit, from {minimum}ms to 1440min, such as 500ms or 1.5s."
    value = 0 if node.text(fix) == "0" else round(_read_quantity(node, _MS_PER_SHORT_UNIT, fix))
    if not minimum <= value <= MAX_TIME_LIMIT_MS:
        raise node.value_error(fix)
    return value


def read_seconds(node: Node) -> float:
    """Read a duration that may have several parts, such as `10m`, `2h` or `1h30m`, and return it in seconds."""
    fix = "Write a time with its unit, such as 90s, 10m or 1h30m."
    parts = re.split(r"(?<=[a-z]) *(?=\d)", node.text(fix).lower())
    if not all(map(_QUANTITY.fullmatch, parts)):
        raise node.value_error(fix)
    seconds = sum(_read_quantity(replace(node, value=part), _MS_PER_UNIT, fix) for part in parts) / 1000
    if seconds <= 0:
        raise node.value_error(fix)
    return seconds


def parse_duration(duration: str | float | timedelta | None) -> float | None:
    """Return the seconds in the `--for` option, or in the `duration` argument of a public function."""
    if duration is None:
        return None
    if isinstance(duration, timedelta):
        duration = duration.total_seconds()
    text = f"{duration:f}s" if isinstance(duration, int | float) else duration
    return read_seconds(argument_node(text, "--for"))


def read_megabytes(node: Node) -> int:
    fix = "Write a size with its unit, from 16MB to 256GB, such as 512MB."
    value = round(_read_quantity(node, _MB_PER_UNIT, fix))
    if value not in MEMORY_MB_RANGE:
        raise node.value_error(fix)
    return value


def read_bytes(node: Node) -> int:
    fix = "Write a size with its unit, from 1KB to 1000GB, such as 10MB."
    value = round(_read_quantity(node, _MB_PER_UNIT, fix) * MB)
    if not 1024 <= value <= 1000 * 1024 * MB:
        raise node.value_error(fix)
    return value


def read_share(node: Node, allow_zero: bool = False, fix: str = "Write a share such as 55% or 0.55.") -> float:
    """Read a share such as `55%` or `0.55`, and return it as a number from 0 to 1."""
    text = node.text(fix)
    value = parse_decimal(text.removesuffix("%").strip())
    if value is None:
        raise node.value_error(fix)
    if text.endswith("%"):
        value /= 100
    if not 0 <= value <= 1:
        raise node.value_error(fix)
    if value == 0 and not allow_zero:
        raise node.value_error(fix)
    return value


def read_points(node: Node) -> float:
    fix = "Write a number of points, such as 4 or 2.5."
    value = parse_decimal(node.text(fix))
    if value is None or abs(value) > 1e6:
        raise node.value_error(fix)
    return value


def parse_range(text: str) -> range | None:
    """Parse a number such as `4`, or a range such as `2-8`. Return None for other text, and for an empty range."""
    if match := _RANGE.fullmatch(text):
        return range(int(match[1]), int(match[2]) + 1) or None
    number = parse_integer(text)
    return None if number is None else range(number, number + 1)


def read_table_sizes(node: Node, smallest: int, largest: int) -> tuple[int, ...]:
    fix = (
        f"With these rules a table seats {smallest} to {largest}. Write a number (4), a list ([2, 4]) or a range (2-8)."
    )
    sizes: set[int] = set()
    for item in node.items():
        for part in item.text(fix).split(","):
            numbers = parse_range(part.strip())
            if numbers is None or numbers[0] < smallest or numbers[-1] > largest:
                raise item.value_error(fix)
            sizes.update(numbers)
    if not sizes:
        raise node.value_error(fix)
    return tuple(sorted(sizes))


def _read_quantity(node: Node, units: dict[str, float], fix: str) -> float:
    """Read a number with its unit, and return it multiplied by that unit's value in `units`."""
    match = _QUANTITY.fullmatch(node.text(fix).lower())
    if not match or match[2] not in units:
        raise node.value_error(fix)
    digits, unit = match[1].strip(), units[match[2]]
    # Nobody writes thousandths of a millisecond or of a megabyte, but 1,500s could be either.
    if _THOUSANDS_OR_DECIMAL.fullmatch(digits):
        if unit <= 1:
            digits = digits.replace(".", ",")
        elif "," in digits:
            raise node.value_error(
                f"That could be {digits.replace(',', '.')} or {digits.replace(',', '')}. Write one of them."
            )
        else:
            return float(digits) * unit
    number = parse_integer(digits)
    value = parse_decimal(digits) if number is None else number
    if value is None:
        raise node.value_error(fix)
    return value * unit


def read_path(node: Node, folder: Path) -> Path:
    return folder / os.path.expanduser(node.text("Write a path.").replace("\\", "/"))


def read_existing_path(node: Node, folder: Path) -> Path:
    path = read_path(node, folder)
    if not os.path.exists(path):
        raise node.value_error(f"There is nothing at {os.path.abspath(path)}. Paths are relative to the league file.")
    return path
