"""Locate this copy of arena, and build the command for another Python process that runs it."""

import sys
from collections.abc import Sequence
from pathlib import Path

PACKAGE_FOLDER = Path(__file__).parent.parent
PUBLISHED_FOLDER = PACKAGE_FOLDER / "published"
"""This folder holds the examples and pages that a wheel includes: see pyproject.toml.

In a clone of the repository they are beside the package instead.
"""


def helper_command(target: str, *arguments: object, options: Sequence[str] = ()) -> list[str]:
    """Return the command of a new Python process that calls `target`, a "module:function" of this copy of arena.

    The function receives the arguments as text. `options` are passed to the interpreter.
    """
    module, function = target.split(":")
    script = f"import sys; sys.path.append(sys.argv[1]); from {module} import {function}; {function}(*sys.argv[2:])"
    # -P keeps the current folder off the import path, because it may hold students' files.
    return [sys.executable, "-P", *options, "-c", script, str(PACKAGE_FOLDER.parent), *map(str, arguments)]
