"""A parameter: its range as people write it, its values as a bot gets them, and its place in the optimiser's cube."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from arena.common.errors import InputError
from arena.common.text import quote
from arena.submissions.building import runtime

Number = int | float
Values = dict[str, Number]

MOST_PARAMETERS = 200

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_WHOLE = re.compile(r"[+-]?\d+", re.ASCII)
_REAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_LARGEST, _SMALLEST = 1e15, 1e-15
_DIGITS_OF_RANGE = 3
_EXAMPLE = "such as DEPTH=3:1:8 or GREED=0.5:-1:1"
# Beside those of `runtime.environment`: what the sandbox, a shell, the loader or a language's runtime sets or obeys.
_RESERVED = ("HOME", "TMPDIR", "PWD", "OLDPWD", "IFS", "OPTIND", "PPID", "SHLVL", "_", "JAVA_TOOL_OPTIONS")
_RESERVED_PREFIXES = ("LD_", "DYLD_", "DOTNET_")


@dataclass(frozen=True)
class Parameter:
    """Its three numbers are all ints, or all floats."""

    name: str
    start: Number
    low: Number
    high: Number

    @property
    def is_whole(self) -> bool:
        return isinstance(self.start, int)

    @property
    def as_written(self) -> str:
        return ":".join(map(as_text, (self.start, self.low, self.high)))

    @property
    def step(self) -> float:
        """Between two whole values, in the cube. Each has an equal part of it."""
        return 1 / (self.high - self.low + 1) if self.is_whole else 0.0

    def position_of(self, value: Number) -> float:
        if self.is_whole:
            return (value - self.low + 0.5) * self.step
        return (value - self.low) / (self.high - self.low)

    def value_at(self, position: float) -> Number:
        """A real value is rounded to a thousandth of the range or finer, which is more than games can tell."""
        span = self.high - self.low
        if position == self.position_of(self.start):
            return self.start
        if self.is_whole:
            value = self.low + math.floor(position * (span + 1))
        else:
            value = round(self.low + position * span, _DIGITS_OF_RANGE - math.floor(math.log10(span))) + 0.0  # No -0.0.
        return min(self.high, max(self.low, value))


def as_text(value: Number) -> str:
    """With no exponent, which not every language's parser takes."""
    return f"{Decimal(repr(value)):f}"


def as_env(values: Mapping[str, Number]) -> dict[str, str]:
    return {name: as_text(value) for name, value in values.items()}


def show_values(values: Mapping[str, Number]) -> str:
    return " ".join(f"{name}={text}" for name, text in as_env(values).items())


def ranges_by_name(options: Iterable[str]) -> dict[str, str]:
    """From each NAME=START:LOW:HIGH of a command line."""
    ranges: dict[str, str] = {}
    for option in options:
        name, equals, numbers = option.partition("=")
        if not equals:
            raise InputError(f"--param is {quote(option)}. Write NAME=START:LOW:HIGH with no spaces, {_EXAMPLE}.")
        if name in ranges:
            raise InputError(f"The parameter {quote(name)} is given twice. Keep one.")
        ranges[name] = numbers
    return ranges


def read_parameters(ranges: Mapping[str, str | Sequence[Number]]) -> list[Parameter]:
    if not isinstance(ranges, Mapping):
        raise InputError('`params` maps each name to its start, low and high, such as {"DEPTH": (3, 1, 8)}.')
    if not ranges:
        raise InputError(f"There is nothing to tune. Give a parameter as NAME=START:LOW:HIGH, {_EXAMPLE}.")
    if len(ranges) > MOST_PARAMETERS:
        raise InputError(f"There are {len(ranges):,} parameters. Tune at most {MOST_PARAMETERS} at a time.")
    return [_read(_checked_name(name), numbers) for name, numbers in ranges.items()]


def _checked_name(name: str) -> str:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InputError(
            f"{quote(str(name))} cannot name an environment variable. Use letters, digits and underscores, with no "
            "spaces and no digit first."
        )
    if name in _RESERVED or name.startswith(_RESERVED_PREFIXES) or name in runtime.environment("", [], [], True):
        raise InputError(
            f"The variable {name} is reserved: arena or the system sets it for a bot. Use another name, such as "
            f"MY_{name}, here and in the bot."
        )
    return name


def _read(name: str, numbers: str | Iterable[Number]) -> Parameter:
    if isinstance(numbers, str):
        parts = numbers.split(":")
    else:
        is_ordered = isinstance(numbers, Iterable) and not isinstance(numbers, Mapping | set | frozenset | bytes)
        parts = [str(part) for part in numbers] if is_ordered else [str(numbers)]
    found = f"The parameter {name} is {quote(':'.join(parts), 80)}"
    if len(parts) != 3:
        comma = " A decimal takes a point, and colons part the three." if "," in "".join(parts) else ""
        raise InputError(f"{found}. Give three numbers, START:LOW:HIGH, {_EXAMPLE}.{comma}")
    for role, part in zip(("START", "LOW", "HIGH"), parts, strict=True):
        if problem := _problem_with(part):
            raise InputError(f"{found}, and its {role} {problem}")
    is_whole = all(map(_WHOLE.fullmatch, parts))
    start, low, high = (int(Decimal(part)) if is_whole else float(part) + 0.0 for part in parts)
    if low == high:
        raise InputError(f"{found}, which leaves nothing to tune. Put LOW below HIGH, in START:LOW:HIGH.")
    if low > high:
        raise InputError(f"{found}, so LOW is above HIGH. The order is START:LOW:HIGH.")
    if not low <= start <= high:
        raise InputError(
            f"{found}, so START is outside the range from {as_text(low)} to {as_text(high)}. The order is "
            "START:LOW:HIGH; move START, or widen the range."
        )
    return Parameter(name, start, low, high)


def _problem_with(number: str) -> str:
    if not number:
        return "is missing. Give all of START:LOW:HIGH."
    if re.search(r"\s", number):
        return "has a space. Leave it out."
    if "," in number:
        return "has a comma. Write a decimal with a point, such as 0.5, and thousands with no mark."
    if not _REAL.fullmatch(number):
        return "is not a finite number. Write one such as 3, -0.5 or 1e-3."
    if Decimal(number) and not _SMALLEST <= abs(float(number)) <= _LARGEST:
        return "is too large or too near 0. Keep it from 1e-15 to 1e15, and scale it in the bot."
    return ""
