"""Compares a simulator's reply with the real rules. Extra keys, and order that means nothing, make no difference."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

Json = dict[str, Any]

_DEEPEST = 30


def in_legal(expected: Sequence[Json], got: Sequence[Json], normalise: Callable[[Json], Json]) -> list[Json]:
    """At most one difference. An action that is listed twice is one too many, since it would skew a search."""
    expected = _plain(expected)
    wanted = Counter(map(_spelling, expected))
    shapes = sorted({tuple(sorted(action)) for action in expected}, key=lambda keys: (-len(keys), keys))
    extra = []
    for given in got:
        action = normalise(_plain(given))
        readings = (_spelling({key: action.get(key) for key in keys}) for keys in shapes)
        match = next((reading for reading in readings if reading in wanted), None)
        if match is not None and wanted[match]:
            wanted[match] -= 1
        else:
            extra.append(_plain(given))
    missing = [action for action in expected if wanted[_spelling(action)]]
    if not missing and not extra:
        return []
    return [{"field": "legal", "expected": list(expected), "got": _plain(got), "missing": missing, "extra": extra}]


def in_position(expected: Json, got: Json, unordered: Collection[str]) -> list[Json]:
    """One for each field that differs, in the order of `expected`."""
    return list(_differences(_plain(expected), _plain(got), "", "", unordered))


def _differences(expected: Any, got: Any, field: str, pattern: str, unordered: Collection[str]) -> Iterator[Json]:
    """`pattern` is the field without its indexes. A key that is left out counts as null, and null as an empty list."""
    if isinstance(expected, dict) and isinstance(got, dict):
        dot = "." if field else ""
        for key, value in expected.items():
            yield from _differences(value, got.get(key), field + dot + key, pattern + dot + key, unordered)
    elif isinstance(expected, list) and isinstance(got, list) and pattern in unordered:
        if sorted(map(_spelling, expected)) != sorted(map(_spelling, got)):
            yield _in_any_order(field, expected, got)
    elif _is_nested(expected) and isinstance(got, list) and len(got) == len(expected):
        for index, value in enumerate(expected):
            yield from _differences(value, got[index], f"{field}[{index}]", f"{pattern}[]", unordered)
    elif _spelling(expected) != _spelling(got) and not (expected == [] and got is None):
        yield {"field": field, "expected": expected, "got": got}


def _in_any_order(field: str, expected: list[Any], got: list[Any]) -> Json:
    wanted, given = Counter(map(_spelling, expected)), Counter(map(_spelling, got))
    missing, extra = ([*map(json.loads, surplus.elements())] for surplus in (wanted - given, given - wanted))
    return {"field": field, "expected": expected, "got": got, "missing": missing, "extra": extra}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)


def _plain(value: Any, depth: int = 0) -> Any:
    """With 7.0 as 7, since some languages have no other number, and without nesting that would overflow the stack."""
    if type(value) is float and value.is_integer():
        return int(value)
    if isinstance(value, list | dict) and depth > _DEEPEST:
        return "..."
    if isinstance(value, list):
        return [item if type(item) is int else _plain(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    return value


def _spelling(value: Any) -> str:
    """Values are compared as JSON, because Python holds True and 1 equal."""
    return str(value) if type(value) is int else json.dumps(value, sort_keys=True)
