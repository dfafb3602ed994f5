"""Find where a simulator's answer differs from the expected JSON, for `arena check-model`."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from arena.common.types import Json

_MAX_NESTING_DEPTH = 30


def differences_in_legal(
    expected: Sequence[Json], got: Sequence[Json], normalise: Callable[[Json], Json]
) -> list[Json]:
    """Return a list with one difference if the legal actions differ, and an empty list otherwise.

    The order of the actions does not matter, and extra keys in an action are ignored. The second copy of an action
    counts as an extra action, because it would bias a search.
    """
    expected = _simplify_json(expected)
    unmatched = Counter(map(_canonical_text, expected))
    key_sets = sorted({tuple(sorted(action)) for action in expected}, key=lambda keys: (-len(keys), keys))
    extra = []
    for given_action in got:
        action = normalise(_simplify_json(given_action))
        # Reduce the action to each set of keys that an expected action has, the largest set first.
        candidates = (_canonical_text({key: action.get(key) for key in keys}) for keys in key_sets)
        match = next((candidate for candidate in candidates if candidate in unmatched), None)
        if match is not None and unmatched[match]:
            unmatched[match] -= 1
        else:
            extra.append(_simplify_json(given_action))
    missing = [action for action in expected if unmatched[_canonical_text(action)]]
    if not missing and not extra:
        return []
    return [
        {"field": "legal", "expected": list(expected), "got": _simplify_json(got), "missing": missing, "extra": extra}
    ]


def differences_in_position(expected: Json, got: Json, unordered: Collection[str]) -> list[Json]:
    """Return one difference for each field that differs, in the order of `expected`.

    Extra keys are ignored. The order of a list is ignored if `unordered` names its field.
    """
    return list(_field_differences(_simplify_json(expected), _simplify_json(got), "", "", unordered))


def _field_differences(expected: Any, got: Any, field: str, pattern: str, unordered: Collection[str]) -> Iterator[Json]:
    """Yield the differences in one field, and in the fields inside it.

    `pattern` is the field's path without its indexes, such as "hands[]". A missing key counts as null, and null counts
    as an empty list.
    """
    if isinstance(expected, dict) and isinstance(got, dict):
        dot = "." if field else ""
        for key, value in expected.items():
            yield from _field_differences(value, got.get(key), field + dot + key, pattern + dot + key, unordered)
    elif isinstance(expected, list) and isinstance(got, list) and pattern in unordered:
        if sorted(map(_canonical_text, expected)) != sorted(map(_canonical_text, got)):
            yield _unordered_difference(field, expected, got)
    elif _is_nested(expected) and isinstance(got, list) and len(got) == len(expected):
        for index, value in enumerate(expected):
            yield from _field_differences(value, got[index], f"{field}[{index}]", f"{pattern}[]", unordered)
    elif _canonical_text(expected) != _canonical_text(got) and not (expected == [] and got is None):
        yield {"field": field, "expected": expected, "got": got}


def _unordered_difference(field: str, expected: list[Any], got: list[Any]) -> Json:
    expected_counts = Counter(map(_canonical_text, expected))
    got_counts = Counter(map(_canonical_text, got))
    missing = [json.loads(text) for text in (expected_counts - got_counts).elements()]
    extra = [json.loads(text) for text in (got_counts - expected_counts).elements()]
    return {"field": field, "expected": expected, "got": got, "missing": missing, "extra": extra}


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)


def _simplify_json(value: Any, depth: int = 0) -> Any:
    """Return the value with whole floats as ints, and with very deep nesting replaced by "...".

    Some languages have only floats, so 7.0 must equal 7. Very deep nesting would overflow the stack.
    """
    if type(value) is float and value.is_integer():
        return int(value)
    if isinstance(value, list | dict) and depth > _MAX_NESTING_DEPTH:
        return "..."
    if isinstance(value, list):
        return [item if type(item) is int else _simplify_json(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _simplify_json(item, depth + 1) for key, item in value.items()}
    return value


def _canonical_text(value: Any) -> str:
    """Return the JSON text by which a value is compared. Python's `==` would treat True and 1 as equal."""
    return str(value) if type(value) is int else json.dumps(value, sort_keys=True)
