"""Bots that say how they start: a run.sh, or a script in any language with a `#!` line."""

import posixpath
import re

from arena.common.text import printable
from arena.league.bots.spec import Recipe
from arena.league.bots.tree import Tree
from arena.submissions.languages.language import READY
from arena.submissions.languages.survey import Role

_NEVER_A_BOT = re.compile(r"(.*/)?(gradlew|mvnw|configure|(build|compile)\.sh)")
_ARENAS_PYTHON = re.compile(r"python[\d.]*")


def start_script(tree: Tree) -> Recipe | None:
    """A run.sh, after a build.sh if there is one; or a shell script that comes alone."""
    scripts = [path for path in tree if path == "run.sh" or (len(tree) == 1 and path.endswith(".sh"))]
    if not scripts:
        return None
    build = _shell_command("build.sh", tree) if "build.sh" in tree else None
    return Recipe("custom", build=build, run=_shell_command(scripts[0], tree), file=scripts[0])


def is_script(path: str, data: bytes) -> bool:
    return data.startswith(b"#!") and bool(_interpreter(data)) and not _NEVER_A_BOT.fullmatch(path)


def script_role(data: bytes) -> Role:
    return Role.BOT if READY.search(data) else Role.PROGRAM


def script_recipe(file: str, data: bytes) -> Recipe:
    interpreter = _interpreter(data)
    return Recipe("custom", calls=(interpreter[0],), start=(*interpreter, f"./{file}"), file=file)


def _interpreter(data: bytes) -> list[str]:
    """By its name alone: the author's machine may keep it elsewhere."""
    words = printable(data[2:256].partition(b"\n")[0]).split()
    if words and posixpath.basename(words[0]) == "env":
        words = words[2:] if words[1:2] == ["-S"] else words[1:]
    if not words:
        return []
    name = posixpath.basename(words[0])
    return ["python3" if _ARENAS_PYTHON.fullmatch(name) else name, *words[1:]]


def _shell_command(path: str, tree: Tree) -> str:
    content = tree[path]
    quoted = "'./" + path.replace("'", "'\\''") + "'"
    return quoted if isinstance(content, bytes) and content.startswith(b"#!") else f"sh {quoted}"
