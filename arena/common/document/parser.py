"""Parse YAML into nodes, within size limits, and explain its syntax errors."""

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
"""Values and characters are both counted with aliases expanded."""

_INVISIBLE = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_CURLY_QUOTES = re.compile("[\u201c\u2018](.*)[\u201d\u2019]")
_MERGE_KEY = "<<"
_PATH_KEYS = ("path", "bots", "staff", "roster", "file", "game")


def parse_document(data: bytes, source: str) -> Node:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES // MB} MB. Is it the right file?")
    lines = re.split(r"\r\n?|\n", decode_text(data).translate(_INVISIBLE))
    text = "\n".join(line.rstrip("\x1a \t") for line in lines)
    try:
        return _Composer(text, source).read_document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{source}, line {line}: it holds a control character. Save it as UTF-8 text.") from None
    except (ValueError, OverflowError):
        raise InputError(f"{source}: a backslash in double quotes is not a valid escape. Use single quotes.") from None


class _Anchor(NamedTuple):
    """An anchor is a node that aliases may repeat, with the numbers of values and characters that it holds."""

    node: Node
    values: int
    characters: int


class _Composer:
    """A composer builds nodes from the parser's events, and checks each limit before anything grows past it."""

    def __init__(self, text: str, source: str) -> None:
        self._text = text
        self._events = yaml.parse(text, yaml.SafeLoader)
        self._source = source
        self._anchors: dict[str, _Anchor] = {}
        self._value_count = self._character_count = 0

    def read_document(self) -> Node:
        root = Node(None, self._source, 1)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._read_node(event, "", None, 0)
                if node.value is not None and root.value is not None:
                    raise node.error("A second document starts here. Remove the `---` above it.")
                if node.value is not None:
                    root = node
        return root

    def _read_node(self, event: Any, key: str, line: int | None, depth: int) -> Node:
        location = Node(None, self._source, line or event.start_mark.line + 1, key)
        values_before = self._value_count
        characters_before = self._character_count
        self._value_count += 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise location.error(f"*{event.anchor} is not a known alias. Put a glob that starts with * in quotes.")
            anchor = self._anchors[event.anchor]
            self._value_count += anchor.values
            self._character_count += anchor.characters
            node = Node(anchor.node.value, self._source, location.line, key, anchor.node.quoted)
        elif depth > MAX_DEPTH:
            raise location.error(f"This is nested more than {MAX_DEPTH} deep. Check the brackets.")
        elif isinstance(event, yaml.ScalarEvent):
            self._character_count += len(event.value)
            node = Node(self._read_scalar(event, key), self._source, location.line, key, quoted=bool(event.style))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = []
            while not isinstance(item_event := next(self._events), yaml.SequenceEndEvent):
                items.append(self._read_node(item_event, key, None, depth + 1))
            node = Node(items, self._source, location.line, key)
        else:
            node = Node(self._read_mapping(depth + 1), self._source, location.line, key)
        if self._value_count > MAX_VALUES:
            raise location.error(f"The file holds more than {MAX_VALUES:,} values, aliases included. Use fewer.")
        if self._character_count > MAX_CHARACTERS:
            raise location.error(
                f"The file holds more than {MAX_CHARACTERS:,} characters, aliases included. Use fewer."
            )
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = _Anchor(
                node, self._value_count - values_before, self._character_count - characters_before
            )
        return node

    def _read_scalar(self, event: Any, key: str) -> str | None:
        value: str = event.value
        if event.style == '"' and key in _PATH_KEYS and not value.isprintable():
            # "bots\new" was meant as a Windows path, not as a newline.
            return self._text[event.start_mark.index + 1 : event.end_mark.index - 1]
        if event.style:
            # This joins the surrogate pairs that JSON writes.
            return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if value in ("", "~") or (value == "null" and key != "name"):
            return None
        in_curly_quotes = _CURLY_QUOTES.fullmatch(value)
        return in_curly_quotes[1] if in_curly_quotes else value

    def _read_mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        to_merge: list[dict[str, Node]] = []
        previous: Node | None = None
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key_node = self._read_node(event, "A key", None, depth)
            key = key_node.text("Write a plain word before the colon.")
            node = self._read_node(next(self._events), key, key_node.line, depth)
            if (
                previous
                and node.value is None
                and previous.line == key_node.line
                and _is_split_number(previous.value, key)
            ):
                # In braces, the comma of `move: 1,5s` ends the entry.
                node = Node(f"{previous.value},{key}", self._source, previous.line, previous.key)
            elif key in entries:
                raise key_node.error(
                    f"'{key}' is repeated: it is on line {entries[key].line} too. Keep one, or join them."
                )
            if key == _MERGE_KEY:
                to_merge += [part.mapping() for part in node.items()]
            else:
                previous = entries[node.key] = node
        merged: dict[str, Node] = {}
        for part in reversed(to_merge):  # The first mapping that has a key wins.
            merged |= part
        return merged | entries


def _is_split_number(whole: object, rest: str) -> bool:
    """Return whether a value and the next key look like one number that was split at its decimal comma."""
    return isinstance(whole, str) and whole.isdecimal() and rest[0].isdecimal()


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> InputError:
    problem, context = error.problem or "", error.context or ""
    unclosed = "flow" in context or "quoted scalar" in context or "simple key" in context
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    lines = text.split("\n")
    line_index = min(mark.line if mark else 0, len(lines) - 1)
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
    return InputError(f"{source}, line {line_index + 1}: cannot read {quote(lines[line_index].strip(), 60)}. {fix}")
