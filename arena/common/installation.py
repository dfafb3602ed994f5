"""Where this copy of arena is installed, and how to start another Python process that runs it."""

import sys
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
PUBLISHED = PACKAGE / "published"
"""The examples and pages that a wheel carries: see pyproject.toml. A clone has them beside the package."""


def helper_command(target: str, *arguments: object, options: Sequence[str] = ()) -> list[str]:
    """Return the command of a new Python process that calls `target`, a "module:function" of this copy of arena.

    The function receives the arguments as text. `options` are those of the interpreter.
    """
    module, function = target.split(":")
    script = f"import sys; sys.path.append(sys.argv[1]); from {module} import {function}; {function}(*sys.argv[2:])"
    # -P keeps the current folder off the import path, because it may hold students' files.
    return [sys.executable, "-P", *options, "-c", script, str(PACKAGE.parent), *map(str, arguments)]
