"""An instance remembers whose turn and cards it has, so each further seat or game needs a copy."""

from contextlib import suppress
from copy import copy, deepcopy
from pickle import PicklingError
from typing import Any

_CANNOT_BE_COPIED = (TypeError, ValueError, RuntimeError, PicklingError)


def copy_of(bot: Any) -> Any:
    with suppress(*_CANNOT_BE_COPIED):
        return deepcopy(bot)
    twin = copy(bot)
    for name, value in getattr(bot, "__dict__", {}).items():
        with suppress(*_CANNOT_BE_COPIED):  # A lock, a file or a native library's model is shared.
            vars(twin)[name] = deepcopy(value, {id(bot): twin})
    return twin
