"""Represent the values of a YAML document, and read each as text, a number, a choice or a mapping."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.common.errors import InputError
from arena.common.text import did_you_mean, one_line, quote

MAX_DEPTH = 20

_BOOLEANS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_INTEGER = re.compile(r"[+-]?(\d{1,80}|[1-9]\d{0,2}([,_ ']\d{3}){1,26})(\.0{1,2})?", re.ASCII)
"""`0,250` is a decimal. `2.000` is not accepted, because it means 2 in some countries and 2,000 in others."""
_DECIMAL = re.compile(r"[+-]?\d{0,20}[.,]?\d{1,20}(e[+-]?\d{1,2})?", re.ASCII)


@dataclass(frozen=True)
class Node:
    """A node is one value of a document, with the file, the line and the key that an error about it names."""

    value: "str | list[Node] | dict[str, Node] | None"
    source: str
    line: int | None
    key: str = ""
    quoted: bool = False

    @property
    def location(self) -> str:
        """Return the start of a message about this node, such as "league.yaml, line 3: "."""
        if not self.source:
            return ""
        return f"{self.source}, line {self.line}: " if self.line else f"{self.source}: "

    def error(self, message: str) -> InputError:
        return InputError(self.location + message)

    def value_error(self, fix: str) -> InputError:
        """Return an error that shows this node's key and value, and then says how to fix the value."""
        kinds: dict[type, str] = {list: "a list", dict: "a mapping"}
        actual = quote(self.value, 60) if isinstance(self.value, str) else kinds.get(type(self.value), "empty")
        return self.error(f"{self.key or 'The file'} is {actual}. {fix}")

    def mapping(self, *keys: str) -> "dict[str, Node]":
        """Return the entries that have a value. If `keys` are given, raise InputError for any other key."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            keys_hint = f" Its keys are: {', '.join(keys)}." if keys else ""
            raise self.value_error(f"Write `key: value` lines, with a space after each colon.{keys_hint}")
        for key, node in self.value.items():
            if keys and key not in keys:
                hint = " Put a space after the colon." if ":" in key else did_you_mean(key, keys)
                raise node.error(f"Unknown key '{one_line(key)}'.{hint} The keys here are: {', '.join(keys)}.")
        return {key: node for key, node in self.value.items() if node.value is not None}

    def items(self) -> "list[Node]":
        """Return the items of a list, without the empty ones. A single value counts as a list of one item."""
        return [node for node in self.value if node.value is not None] if isinstance(self.value, list) else [self]

    def text(self, fix: str = "Write some text.") -> str:
        if not isinstance(self.value, str) or not self.value.strip() or "\0" in self.value:
            raise self.value_error(fix)
        return self.value.strip()

    def command(self) -> str:
        """Return a command line, which may be written as text or as a list of words."""
        if isinstance(self.value, list) and self.items():
            return shlex.join(word.text() for word in self.items())
        # `.\bot` and `src\main.py` are Windows paths, not escapes. Inside quotes, a backslash is left alone.
        command = self.text("Write a command, such as `python3 main.py`.")
        return re.sub(r"""("[^"]*"|'[^']*')|(?<=[\w.])\\(?=[\w.])""", lambda match: match[1] or "/", command)

    def integer(self, low: int, high: int) -> int:
        fix = f"Write a whole number from {low:,} to {high:,}." if high < 2**63 else "Write a whole number."
        number = parse_integer(self.text(fix))
        if number is None or not low <= number <= high:
            raise self.value_error(fix)
        return number

    def choice(self, meanings: Mapping[str, str]) -> str:
        """Return what the node's word means. `meanings` maps each accepted spelling to its meaning."""
        fix = f"Write {' or '.join(dict.fromkeys(meanings.values()))}."
        word = self.text(fix).lower().replace("-", "_").replace(" ", "_")
        if word not in meanings:
            raise self.value_error(fix)
        return meanings[word]

    def to_python(self) -> Any:
        """Convert the node to ordinary Python values, and guess the type of each scalar that has no quotes.

        This is for a game's rules, because only the game knows which type each rule should have.
        """
        if isinstance(self.value, dict):
            return {key: node.to_python() for key, node in self.value.items() if node.value is not None}
        if isinstance(self.value, list):
            return [node.to_python() for node in self.value]
        if self.value is None or self.quoted:
            return self.value
        for parsed in (_BOOLEANS.get(self.value.lower()), parse_integer(self.value), parse_decimal(self.value)):
            if parsed is not None:
                return parsed
        return self.value

    def find_deepest(self, keys: tuple[str | int, ...]) -> "Node":
        """Follow the path of `keys`, and return the deepest node that exists on it."""
        node = self
        for key in keys:
            if isinstance(node.value, dict) and str(key) in node.value:
                node = node.value[str(key)]
            elif isinstance(node.value, list) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
        return node


def parse_integer(text: str) -> int | None:
    return int(re.sub(r"[,_ ']|\.0+$", "", text)) if _INTEGER.fullmatch(text) else None


def parse_decimal(text: str) -> float | None:
    return float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None


def argument_node(value: Any, name: str) -> Node:
    """Wrap a command's option or a function's argument in a node, to read it like the same key of a league file."""
    return from_python(value, "", name)


def from_python(value: Any, source: str, key: str = "", depth: int = 0) -> Node:
    """Convert Python values to nodes, so that the same code checks a dict and a YAML file."""
    if depth > MAX_DEPTH:
        raise InputError(f"{source}: it is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, Mapping):
        entries = {str(name): from_python(item, source, str(name), depth + 1) for name, item in value.items()}
        return Node(entries, source, None, key)
    if isinstance(value, list | tuple | range):
        return Node([from_python(item, source, key, depth + 1) for item in value], source, None, key)
    if value is None:
        text = None
    elif isinstance(value, os.PathLike | bytes):
        text = os.fsdecode(value)
    else:
        text = str(value)
    return Node(text, source, None, key, quoted=isinstance(value, str))
