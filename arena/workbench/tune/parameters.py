"""Parse the parameters of a tuning, and convert their values.

People write a parameter as START:LOW:HIGH. A bot gets a value as text in an environment variable. The optimiser sees a
value as a position from 0 to 1.
"""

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
"""A set of values has one number for each parameter's name."""

MAX_PARAMETERS = 200

_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_WHOLE_NUMBER = re.compile(r"[+-]?\d+", re.ASCII)
_REAL_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_MAX_MAGNITUDE = 1e15
_MIN_MAGNITUDE = 1e-15
_ROUNDING_DIGITS = 3
_EXAMPLE = "such as DEPTH=3:1:8 or GREED=0.5:-1:1"
# The sandbox, a shell, the dynamic loader or a language's runtime sets or reads these variables. The variables in
# `runtime.environment` are reserved too.
_RESERVED_NAMES = ("HOME", "TMPDIR", "PWD", "OLDPWD", "IFS", "OPTIND", "PPID", "SHLVL", "_", "JAVA_TOOL_OPTIONS")
_RESERVED_PREFIXES = ("LD_", "DYLD_", "DOTNET_")


@dataclass(frozen=True)
class Parameter:
    """A parameter is an environment variable to tune. Its three numbers are either all ints or all floats."""

    name: str
    start: Number
    low: Number
    high: Number

    @property
    def is_whole(self) -> bool:
        return isinstance(self.start, int)

    @property
    def range_text(self) -> str:
        """Return the parameter as START:LOW:HIGH."""
        return ":".join(map(format_number, (self.start, self.low, self.high)))

    @property
    def step(self) -> float:
        """Return the distance between the positions of two neighbouring whole values, or 0 for a real parameter.

        Each whole value gets an equal part of the positions from 0 to 1.
        """
        return 1 / (self.high - self.low + 1) if self.is_whole else 0.0

    def position_of(self, value: Number) -> float:
        """Return the position of a value in the parameter's range, from 0 to 1."""
        if self.is_whole:
            return (value - self.low + 0.5) * self.step
        return (value - self.low) / (self.high - self.low)

    def value_at(self, position: float) -> Number:
        """Return the value at a position from 0 to 1.

        A real value is rounded to a thousandth of the range or finer. Games cannot measure smaller differences.
        """
        span = self.high - self.low
        if position == self.position_of(self.start):
            return self.start
        if self.is_whole:
            value = self.low + math.floor(position * (span + 1))
        else:
            decimals = _ROUNDING_DIGITS - math.floor(math.log10(span))
            value = round(self.low + position * span, decimals) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        return min(self.high, max(self.low, value))


def format_number(value: Number) -> str:
    """Format a number without an exponent, because some languages cannot parse one."""
    return f"{Decimal(repr(value)):f}"


def as_env(values: Mapping[str, Number]) -> dict[str, str]:
    return {name: format_number(value) for name, value in values.items()}


def format_values(values: Mapping[str, Number]) -> str:
    return " ".join(f"{name}={text}" for name, text in as_env(values).items())


def split_param_options(options: Iterable[str]) -> dict[str, str]:
    """Split each NAME=START:LOW:HIGH option of a command line, and return the text of the ranges by name."""
    ranges: dict[str, str] = {}
    for option in options:
        name, equals, numbers = option.partition("=")
        if not equals:
            raise InputError(f"--param is {quote(option)}. Write NAME=START:LOW:HIGH with no spaces, {_EXAMPLE}.")
        if name in ranges:
            raise InputError(f"The parameter {quote(name)} is given twice. Keep one.")
        ranges[name] = numbers
    return ranges


def parse_parameters(ranges: Mapping[str, str | Sequence[Number]]) -> list[Parameter]:
    if not isinstance(ranges, Mapping):
        raise InputError('`params` maps each name to its start, low and high, such as {"DEPTH": (3, 1, 8)}.')
    if not ranges:
        raise InputError(f"There is nothing to tune. Give a parameter as NAME=START:LOW:HIGH, {_EXAMPLE}.")
    if len(ranges) > MAX_PARAMETERS:
        raise InputError(f"There are {len(ranges):,} parameters. Tune at most {MAX_PARAMETERS} at a time.")
    return [_parse_parameter(_check_name(name), numbers) for name, numbers in ranges.items()]


def _check_name(name: str) -> str:
    """Return the name, or raise InputError if it is not a valid environment variable or is reserved."""
    if not (isinstance(name, str) and _VARIABLE_NAME.fullmatch(name)):
        raise InputError(
            f"{quote(str(name))} cannot name an environment variable. Use letters, digits and underscores, with no "
            "spaces and no digit first."
        )
    if name in _RESERVED_NAMES or name.startswith(_RESERVED_PREFIXES) or name in runtime.environment("", [], [], True):
        raise InputError(
            f"The variable {name} is reserved: arena or the system sets it for a bot. Use another name, such as "
            f"MY_{name}, here and in the bot."
        )
    return name


def _parse_parameter(name: str, numbers: str | Iterable[Number]) -> Parameter:
    if isinstance(numbers, str):
        parts = numbers.split(":")
    else:
        is_ordered = isinstance(numbers, Iterable) and not isinstance(numbers, Mapping | set | frozenset | bytes)
        parts = [str(part) for part in numbers] if is_ordered else [str(numbers)]
    prefix = f"The parameter {name} is {quote(':'.join(parts), 80)}"
    if len(parts) != 3:
        comma_hint = (
            " Write decimals with a point, and separate the numbers with colons." if "," in "".join(parts) else ""
        )
        raise InputError(f"{prefix}. Give three numbers, START:LOW:HIGH, {_EXAMPLE}.{comma_hint}")
    for role, part in zip(("START", "LOW", "HIGH"), parts, strict=True):
        if problem := _find_number_problem(part):
            raise InputError(f"{prefix}, and its {role} {problem}")
    is_whole = all(map(_WHOLE_NUMBER.fullmatch, parts))
    start, low, high = (int(Decimal(part)) if is_whole else float(part) + 0.0 for part in parts)
    if low == high:
        raise InputError(f"{prefix}, which leaves nothing to tune. Put LOW below HIGH, in START:LOW:HIGH.")
    if low > high:
        raise InputError(f"{prefix}, so LOW is above HIGH. The order is START:LOW:HIGH.")
    if not low <= start <= high:
        raise InputError(
            f"{prefix}, so START is outside the range from {format_number(low)} to {format_number(high)}. The order is "
            "START:LOW:HIGH; move START, or widen the range."
        )
    return Parameter(name, start, low, high)


def _find_number_problem(number: str) -> str:
    """Return the end of an error message about this number, or "" if the number is valid."""
    if not number:
        return "is missing. Give all of START:LOW:HIGH."
    if re.search(r"\s", number):
        return "has a space. Leave it out."
    if "," in number:
        return "has a comma. Write a decimal with a point, such as 0.5, and thousands with no mark."
    if not _REAL_NUMBER.fullmatch(number):
        return "is not a finite number. Write one such as 3, -0.5 or 1e-3."
    if Decimal(number) and not _MIN_MAGNITUDE <= abs(float(number)) <= _MAX_MAGNITUDE:
        return "is too large or too near 0. Keep it from 1e-15 to 1e15, and scale it in the bot."
    return ""
