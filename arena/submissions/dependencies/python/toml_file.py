"""A submitted TOML file, in which any value may have the wrong type."""

import re
import tomllib
from typing import Any, TypeVar

from arena.common.text import one_line
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies.wording import place_of

T = TypeVar("T")

_KINDS: dict[type, str] = {dict: "a table", list: "a list", str: "a string"}


class TomlFile:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self._text = text
        try:
            self._data = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise Unusable(f"{name} is not valid TOML: {one_line(str(error)[:200])}. Correct it.") from None

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._data
        for key in keys:
            table = self.checked(table.get(key, {}), dict, key)
        return table

    def items(self, kind: type[T], *keys: str) -> list[T]:
        items = self.checked(self.table(*keys[:-1]).get(keys[-1], []), list, keys[-1])
        return [self.checked(item, kind, keys[-1]) for item in items]

    def checked(self, value: object, kind: type[T], key: str) -> T:
        if not isinstance(value, kind):
            raise Unusable(f"{self.where(key)}: `{one_line(key)}` has a value that is not {_KINDS[kind]}. Correct it.")
        return value

    def where(self, *texts: str) -> str:
        """The line of the last text, looking on from each to the next."""
        return place_of(self.name, self._text, *(rf"(?<![\w-]){re.escape(text)}(?![\w-])" for text in texts))
