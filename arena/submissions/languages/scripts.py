"""Detect bots that declare how they start: with a run.sh, or as a script in any language with a `#!` line."""

import posixpath
import re

from arena.common.text import printable
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import READY_PATTERN
from arena.submissions.languages.survey import FileRole

_NEVER_A_BOT = re.compile(r"(.*/)?(gradlew|mvnw|configure|(build|compile)\.sh)")
_PYTHON_NAME = re.compile(r"python[\d.]*")


def shell_script_recipe(tree: Tree) -> Recipe | None:
    """Return the recipe for a run.sh or a single shell script, or None. A build.sh is run first if there is one."""
    scripts = [path for path in tree if path == "run.sh" or (len(tree) == 1 and path.endswith(".sh"))]
    if not scripts:
        return None
    build = _shell_command("build.sh", tree) if "build.sh" in tree else None
    return Recipe("custom", build=build, run=_shell_command(scripts[0], tree), file=scripts[0])


def is_script(path: str, data: bytes) -> bool:
    return data.startswith(b"#!") and bool(_interpreter(data)) and not _NEVER_A_BOT.fullmatch(path)


def script_role(data: bytes) -> FileRole:
    return FileRole.BOT if READY_PATTERN.search(data) else FileRole.PROGRAM


def script_recipe(file: str, data: bytes) -> Recipe:
    interpreter = _interpreter(data)
    return Recipe("custom", calls=(interpreter[0],), start=(*interpreter, f"./{file}"), file=file)


def _interpreter(data: bytes) -> list[str]:
    """Return the interpreter in the `#!` line, with its arguments.

    Only the interpreter's name is kept, because it may be in another folder on the author's machine.
    """
    words = printable(data[2:256].partition(b"\n")[0]).split()
    if words and posixpath.basename(words[0]) == "env":
        words = words[2:] if words[1:2] == ["-S"] else words[1:]
    if not words:
        return []
    name = posixpath.basename(words[0])
    return ["python3" if _PYTHON_NAME.fullmatch(name) else name, *words[1:]]


def _shell_command(path: str, tree: Tree) -> str:
    content = tree[path]
    quoted = "'./" + path.replace("'", "'\\''") + "'"
    return quoted if isinstance(content, bytes) and content.startswith(b"#!") else f"sh {quoted}"
