"""Copy a bot instance. An instance keeps the state of one seat in one game, so each other seat or game needs a copy."""

from contextlib import suppress
from copy import copy, deepcopy
from pickle import PicklingError
from typing import Any

_COPY_ERRORS = (TypeError, ValueError, RuntimeError, PicklingError)


def copy_bot(bot: Any) -> Any:
    """Return a deep copy of the bot. Attributes that cannot be copied are shared with the original."""
    with suppress(*_COPY_ERRORS):
        return deepcopy(bot)
    clone = copy(bot)
    for name, value in getattr(bot, "__dict__", {}).items():
        with suppress(*_COPY_ERRORS):  # A lock, a file or a native library's model is shared.
            vars(clone)[name] = deepcopy(value, {id(bot): clone})
    return clone
