"""Read a submitted TOML file, in which any value may have the wrong type."""

import posixpath
import re
import tomllib
from typing import Any, TypeVar

from arena.common.text import one_line
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.errors import find_location

T = TypeVar("T")

_TYPE_NAMES: dict[type, str] = {dict: "a table", list: "a list", str: "a string"}


class TomlFile:
    def __init__(self, name: str, text: str) -> None:
        self.name = one_line(name)
        self.folder = posixpath.dirname(name)
        self._text = text
        try:
            self._data = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise UnusableBotError(
                f"{self.name} is not valid TOML: {one_line(str(error)[:200])}. Correct it."
            ) from None

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._data
        for key in keys:
            table = self.checked(table.get(key, {}), dict, key)
        return table

    def items(self, kind: type[T], *keys: str) -> list[T]:
        items = self.checked(self.table(*keys[:-1]).get(keys[-1], []), list, keys[-1])
        return [self.checked(item, kind, keys[-1]) for item in items]

    def checked(self, value: object, kind: type[T], key: str) -> T:
        """Return the value. Raise UnusableBotError if it does not have this type."""
        if not isinstance(value, kind):
            raise UnusableBotError(
                f"{self.where(key)}: `{one_line(key)}` has a value that is not {_TYPE_NAMES[kind]}. Correct it."
            )
        return value

    def where(self, *texts: str) -> str:
        """Return the file and line of the last text. Each text is searched for from the position of the one before."""
        return find_location(self.name, self._text, *(rf"(?<![\w-]){re.escape(text)}(?![\w-])" for text in texts))
