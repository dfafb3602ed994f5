"""Say how to install one of arena's extras."""

import sys

from arena.common.system.programs import quote_for_shell


def extra_advice(extra: str) -> str:
    """Return a sentence with a command that works however arena was installed.

    It names this Python. The pip of another one would not find arena installed, and would look for it in an index.
    """
    command = quote_for_shell(sys.executable, "-m", "pip", "install", f"bouffon-arena[{extra}]")
    return f"Install arena's `{extra}` extra with: {command}"
