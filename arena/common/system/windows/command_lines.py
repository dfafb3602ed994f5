"""Turns a bot's command, which is written for Unix, into what Windows can start."""

import os
import posixpath
import re
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

SUFFIXES = (".exe", ".com", ".bat", ".cmd")

_BATCH = (".bat", ".cmd")
_OTHER_NAMES = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++"), "make": ("mingw32-make",)}
_PYTHON = re.compile(r"python(3[.\d]*)?(\.exe)?", re.IGNORECASE)
_INTERPRETERS = {".py": "python3", ".js": "node", ".sh": "sh"}
_INTO_WSL = re.compile(r"\\(system32|windowsapps)\\bash\.exe$", re.IGNORECASE)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_TOKEN = re.compile(rf"""[ \t]+|&&|[;\n]|>/dev/null|(?:{_QUOTED}|\\[ '"]|[^\s'"&;|<>()$`#])+""")
_NEEDS_A_SHELL = re.compile(r"\w+=.*|export|set|if|for|while|case|source|ulimit|exit|true|[.:{\[!]")
_SILENCED = ">/dev/null"


class NotInstalled(Exception):
    def __init__(self, program: str) -> None:
        super().__init__(program)
        self.program = program


class Launch(NamedTuple):
    line: str
    folder: str


def launch_of(argv: Sequence[str], folder: str, path: str) -> Launch:
    """Raises NotInstalled for a missing shell or interpreter, and FileNotFoundError for any other program."""
    if argv[0] == "/bin/sh" and len(argv) > 2 and argv[1] in ("-c", "-ec"):
        return _without_a_shell_if_possible(argv, folder, path)
    words = _startable(argv, folder, path)
    if words[0].lower().endswith(_BATCH):
        return Launch(_through_cmd([words]), folder)
    return Launch(subprocess.list2cmdline(words), folder)


def find(name: str, path: str, folder: str = "") -> str | None:
    """`folder` is where the command starts. Unlike Windows, it looks there only for a name that says its type."""
    if _PYTHON.fullmatch(name):  # What Windows has under that name may only open the Microsoft Store.
        return sys.executable
    if name.startswith(("/bin/", "/usr/bin/")):
        return find(posixpath.basename(name), path)
    if "/" in name or "\\" in name:
        file = os.path.normpath(os.path.join(folder, name))
        return _program_at(file) or (file if os.path.isfile(file) else None)
    folders = [os.path.join(folder, each.strip('"')) for each in path.split(os.pathsep) if each]
    if folder and name.lower().endswith(SUFFIXES):
        folders.insert(0, folder)
    names = (name, *_OTHER_NAMES.get(name, ()))
    found = (_program_at(os.path.join(each, alias)) for alias in names for each in folders)
    return next((file for file in found if file and not _INTO_WSL.search(file)), None)


def split_words(line: str) -> list[str]:
    """As sh does, but a backslash stays in a path. Raises ValueError for a quote that is not closed."""
    word = rf"""(?:{_QUOTED}|\\[ '"]|[^\s'"])+"""
    if re.sub(word, "", line).strip():
        raise ValueError("No closing quotation")
    return [_unquoted(each) for each in re.findall(word, line)]


def typed(word: str) -> str:
    """So that cmd and PowerShell both take it as one word."""
    return word if re.fullmatch(r"[\w+./\\:*?-]+", word) else '"' + word.replace('"', '""') + '"'


def _program_at(stem: str) -> str | None:
    files = [stem] if stem.lower().endswith(SUFFIXES) else [stem + suffix for suffix in SUFFIXES]
    return next((os.path.normpath(file) for file in files if os.path.isfile(file)), None)


def _startable(argv: Sequence[str], folder: str, path: str) -> list[str]:
    """With the program's own file first, or the interpreter of a script."""
    if (file := find(argv[0], path, folder)) is None:
        raise FileNotFoundError(2, "No such file or directory", argv[0])
    if not (interpreter := _interpreter_of(file)):
        return [file, *argv[1:]]
    if (program := find(interpreter[0], path)) is None:
        raise NotInstalled(interpreter[0])
    return [program, *interpreter[1:], *argv]


def _interpreter_of(file: str) -> list[str]:
    if file.lower().endswith(SUFFIXES):
        return []
    with open(file, "rb") as script:
        first_line = script.readline(256)
    if not first_line.startswith(b"#!"):
        known = _INTERPRETERS.get(os.path.splitext(file)[1].lower())
        return [known] if known else []
    words = [word for word in first_line[2:].decode(errors="replace").split() if word != "-S"]
    if words and posixpath.basename(words[0]) == "env":
        del words[0]
    return [posixpath.basename(words[0]), *words[1:]] if words else []


def _without_a_shell_if_possible(argv: Sequence[str], folder: str, path: str) -> Launch:
    """One plain command starts directly. Otherwise sh is the truest to Linux, and cmd can still run a plain series."""
    steps = _plain_steps(argv[2], argv[3:])
    inner = folder
    while steps and len(steps) > 1 and steps[0][0] == "cd" and len(steps[0]) == 2:
        inner = os.path.normpath(os.path.join(inner, steps.pop(0)[1]))
    has_a_glob = re.search(r"[*?]", re.sub(_QUOTED, "", argv[2]))
    if steps and len(steps) == 1 and not has_a_glob and _SILENCED not in steps[0]:
        return launch_of(steps[0], inner, path)
    if shell := find("sh", path):
        return Launch(subprocess.list2cmdline([shell, *argv[1:]]), folder)
    if not steps:
        raise NotInstalled("sh")
    return Launch(_through_cmd([_for_cmd(step, inner, path) for step in steps]), inner)


def _plain_steps(script: str, arguments: Sequence[str]) -> list[list[str]] | None:
    """The commands of a script that only runs one after another. `arguments` starts with its $0."""
    tokens = _TOKEN.findall(script)
    if "".join(tokens) != script:
        return None
    steps: list[list[str]] = [[]]
    for token in tokens:
        if token in ("&&", ";", "\n"):
            steps.append([])
        elif token == '"$@"':
            steps[-1] += arguments[1:]
        elif token == '"./$0"':
            steps[-1].append(arguments[0])
        elif re.search(r"[$`]", re.sub(r"'[^']*'", "", token)):
            return None
        elif token.strip() and (steps[-1] or token != "exec"):
            steps[-1].append(_unquoted(token))
    steps = [step for step in steps if step]
    return None if any(_NEEDS_A_SHELL.fullmatch(step[0]) for step in steps) else steps


def _unquoted(word: str) -> str:
    return re.sub(rf"""{_QUOTED}|\\([ '"])""", lambda part: part[1] or part[0][1:-1], word)


def _for_cmd(step: list[str], folder: str, path: str) -> list[str]:
    try:
        return _startable(step, folder, path)
    except FileNotFoundError:  # One of cmd's own, or what an earlier step will make.
        return [step[0].replace("/", "\\"), *step[1:]]


def _through_cmd(steps: Sequence[Sequence[str]]) -> str:
    """With /s, cmd takes off the outer quotes and no others. /d leaves out the user's start-up commands."""
    lines = []
    for step in steps:
        line = " ".join(">NUL" if word == _SILENCED else typed(word) for word in step)
        lines.append(f"call {line}" if len(steps) > 1 and step[0].lower().endswith(_BATCH) else line)
    return f'{typed(os.environ.get("COMSPEC", "cmd.exe"))} /d /q /s /c "{" && ".join(lines)}"'
