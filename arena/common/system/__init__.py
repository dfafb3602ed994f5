"""Where Linux, macOS and Windows differ, but for how a bot is started and watched, which is in `sandbox`."""

import sys
from typing import TypeVar

Value = TypeVar("Value")

HAS_UNIX_SOCKETS = sys.platform != "win32"


def by_system(unix: Value, windows: Value) -> Value:
    """For a setting or a piece of advice that Windows spells in its own way."""
    return windows if sys.platform == "win32" else unix
