"""Parses YAML into nodes, within limits, and explains its syntax errors."""

import re
from typing import Any, NamedTuple

import yaml

from arena.common.decoding import decode_text
from arena.common.document.nodes import MAX_DEPTH, Node
from arena.common.errors import InputError
from arena.common.limits import MB
from arena.common.text import quote

MAX_BYTES = 1 * MB
MAX_VALUES = 100_000
MAX_CHARACTERS = 10_000_000
"""Both are counted with aliases expanded."""

_INVISIBLE = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_CURLY_QUOTES = re.compile("[\u201c\u2018](.*)[\u201d\u2019]")
_MERGE = "<<"
_PATH_KEYS = ("path", "bots", "staff", "roster", "file", "game")


def parse_document(data: bytes, source: str) -> Node:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES // MB} MB. Is it the right file?")
    lines = re.split(r"\r\n?|\n", decode_text(data).translate(_INVISIBLE))
    text = "\n".join(line.rstrip("\x1a \t") for line in lines)
    try:
        return _Composer(text, source).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{source}, line {line}: it holds a control character. Save it as UTF-8 text.") from None
    except (ValueError, OverflowError):
        raise InputError(f"{source}: a backslash in double quotes is no valid escape. Use single quotes.") from None


class _Anchor(NamedTuple):
    node: Node
    values: int
    characters: int


class _Composer:
    """Builds nodes from the parser's events, so that each limit is checked before anything grows past it."""

    def __init__(self, text: str, source: str) -> None:
        self._text = text
        self._events = yaml.parse(text, yaml.SafeLoader)
        self._source = source
        self._anchors: dict[str, _Anchor] = {}
        self._values = self._characters = 0

    def document(self) -> Node:
        root = Node(None, self._source, 1)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, "", None, 0)
                if node.value is not None and root.value is not None:
                    raise node.error("A second document starts here. Remove the `---` above it.")
                root = root if node.value is None else node
        return root

    def _node(self, event: Any, key: str, line: int | None, depth: int) -> Node:
        here = Node(None, self._source, line or event.start_mark.line + 1, key)
        values_before, characters_before = self._values, self._characters
        self._values += 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise here.error(f"*{event.anchor} is no known alias. Put a glob that starts with * in quotes.")
            anchor = self._anchors[event.anchor]
            self._values += anchor.values
            self._characters += anchor.characters
            node = Node(anchor.node.value, self._source, here.line, key, anchor.node.quoted)
        elif depth > MAX_DEPTH:
            raise here.error(f"This is nested more than {MAX_DEPTH} deep. Check the brackets.")
        elif isinstance(event, yaml.ScalarEvent):
            self._characters += len(event.value)
            node = Node(self._scalar(event, key), self._source, here.line, key, quoted=bool(event.style))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = []
            while not isinstance(inner := next(self._events), yaml.SequenceEndEvent):
                items.append(self._node(inner, key, None, depth + 1))
            node = Node(items, self._source, here.line, key)
        else:
            node = Node(self._entries(depth + 1), self._source, here.line, key)
        if self._values > MAX_VALUES:
            raise here.error(f"The file holds more than {MAX_VALUES:,} values, aliases included. Use fewer.")
        if self._characters > MAX_CHARACTERS:
            raise here.error(f"The file holds more than {MAX_CHARACTERS:,} characters, aliases included. Use fewer.")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = _Anchor(
                node, self._values - values_before, self._characters - characters_before
            )
        return node

    def _scalar(self, event: Any, key: str) -> str | None:
        value: str = event.value
        if event.style == '"' and key in _PATH_KEYS and not value.isprintable():
            # "bots\new" was meant as a Windows path, not as a newline.
            return self._text[event.start_mark.index + 1 : event.end_mark.index - 1]
        if event.style:
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins JSON's surrogate pairs.
        if value in ("", "~") or (value == "null" and key != "name"):
            return None
        return curly[1] if (curly := _CURLY_QUOTES.fullmatch(value)) else value

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        to_merge: list[dict[str, Node]] = []
        last: Node | None = None
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            name = self._node(event, "A key", None, depth)
            key = name.text("Write a plain word before the colon.")
            node = self._node(next(self._events), key, name.line, depth)
            if last and node.value is None and last.line == name.line and _is_split_number(last.value, key):
                # In braces, the comma of `move: 1,5s` ends the entry.
                node = Node(f"{last.value},{key}", self._source, last.line, last.key)
            elif key in entries:
                raise name.error(f"'{key}' is repeated: it is on line {entries[key].line} too. Keep one, or join them.")
            if key == _MERGE:
                to_merge += [part.mapping() for part in node.items()]
            else:
                last = entries[node.key] = node
        merged: dict[str, Node] = {}
        for part in reversed(to_merge):  # The first to give a key wins.
            merged |= part
        return merged | entries


def _is_split_number(whole: object, rest: str) -> bool:
    return isinstance(whole, str) and whole.isdecimal() and rest[0].isdecimal()


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> InputError:
    problem, context = error.problem or "", error.context or ""
    unclosed = "flow" in context or "quoted scalar" in context or "simple key" in context
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    lines = text.split("\n")
    number = min(mark.line if mark else 0, len(lines) - 1)
    if "'\\t'" in problem:
        fix = "YAML does not allow a tab here. Indent with spaces."
    elif "escape" in problem:
        fix = "In double quotes a backslash is an escape. Use / or single quotes."
    elif "alias" in context:
        fix = "Put a glob that starts with * in quotes."
    elif "simple key" in context:
        fix = "Write `key: value`, with a colon and a space."
    elif unclosed:
        fix = "Check that each bracket and quote is closed, and quote any value that holds : , [ or {."
    elif "mapping values" in problem:
        fix = "Check the indentation, the space after each colon, and quote any value that holds `: `."
    else:
        fix = "Check that it lines up with the lines around it, and quote any value that starts with a symbol."
    return InputError(f"{source}, line {number + 1}: cannot read {quote(lines[number].strip(), 60)}. {fix}")
