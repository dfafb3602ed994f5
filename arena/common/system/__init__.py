"""Hide the differences between Linux, macOS and Windows.

The differences in how a bot is started and watched are in `sandbox`.
"""

import sys
from typing import TypeVar

Value = TypeVar("Value")

HAS_UNIX_SOCKETS = sys.platform != "win32"


def by_system(unix: Value, windows: Value) -> Value:
    """Return the value for this operating system, such as a setting or a piece of advice."""
    return windows if sys.platform == "win32" else unix
