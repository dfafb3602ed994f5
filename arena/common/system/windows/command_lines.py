"""Translate a bot's command, which is written for Unix, into a command line that Windows can start.

In this module, `folder` is where a command starts, and `path` is the value of PATH.
"""

import os
import posixpath
import re
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

SUFFIXES = (".exe", ".com", ".bat", ".cmd")

_BATCH_SUFFIXES = (".bat", ".cmd")
_ALIASES = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++"), "make": ("mingw32-make",)}
_PYTHON = re.compile(r"python(3[.\d]*)?(\.exe)?", re.IGNORECASE)
_INTERPRETERS = {".py": "python3", ".js": "node", ".sh": "sh"}
_WSL_BASH = re.compile(r"\\(system32|windowsapps)\\bash\.exe$", re.IGNORECASE)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_TOKEN = re.compile(rf"""[ \t]+|&&|[;\n]|>/dev/null|(?:{_QUOTED}|\\[ '"]|[^\s'"&;|<>()$`#])+""")
_SHELL_ONLY_WORD = re.compile(r"\w+=.*|export|set|if|for|while|case|source|ulimit|exit|true|[.:{\[!]")
_TO_DEV_NULL = ">/dev/null"


class NotInstalledError(Exception):
    """A command needs a shell or an interpreter that is not installed."""

    def __init__(self, program: str) -> None:
        super().__init__(program)
        self.program = program


class WindowsCommand(NamedTuple):
    """A Windows command is one command line, and the folder in which it starts."""

    line: str
    folder: str


def translate_command(argv: Sequence[str], folder: str, path: str) -> WindowsCommand:
    """Translate a Unix command into a Windows command.

    Raise NotInstalledError if a shell or an interpreter is missing, and FileNotFoundError if any other program is.
    """
    if argv[0] == "/bin/sh" and len(argv) > 2 and argv[1] in ("-c", "-ec"):
        return _translate_script(argv, folder, path)
    words = _resolve_program(argv, folder, path)
    if words[0].lower().endswith(_BATCH_SUFFIXES):
        return WindowsCommand(_cmd_command_line([words]), folder)
    return WindowsCommand(subprocess.list2cmdline(words), folder)


def find_program(name: str, path: str, folder: str = "") -> str | None:
    """Return the file that a command's first word refers to, or None if there is none.

    `folder` is where the command starts. Unlike Windows, this function looks there for a bare name only if the name
    has a program's suffix, such as `.exe`.
    """
    if _PYTHON.fullmatch(name):  # The program that Windows has under this name may only open the Microsoft Store.
        return sys.executable
    if name.startswith(("/bin/", "/usr/bin/")):
        return find_program(posixpath.basename(name), path)
    if "/" in name or "\\" in name:
        file = os.path.normpath(os.path.join(folder, name))
        return _program_at(file) or (file if os.path.isfile(file) else None)
    search_folders = [os.path.join(folder, entry.strip('"')) for entry in path.split(os.pathsep) if entry]
    if folder and name.lower().endswith(SUFFIXES):
        search_folders.insert(0, folder)
    for alias in (name, *_ALIASES.get(name, ())):
        for search_folder in search_folders:
            program = _program_at(os.path.join(search_folder, alias))
            if program and not _WSL_BASH.search(program):
                return program
    return None


def split_words(line: str) -> list[str]:
    """Split a line into words as sh does, but keep the backslashes of a path.

    Raise ValueError if a quote is not closed.
    """
    word_pattern = rf"""(?:{_QUOTED}|\\[ '"]|[^\s'"])+"""
    if re.sub(word_pattern, "", line).strip():
        raise ValueError("No closing quotation")
    return [_unquote(word) for word in re.findall(word_pattern, line)]


def quote_word(word: str) -> str:
    """Quote a word so that both cmd and PowerShell read it as one word."""
    return word if re.fullmatch(r"[\w+./\\:*?-]+", word) else '"' + word.replace('"', '""') + '"'


def _program_at(stem: str) -> str | None:
    files = [stem] if stem.lower().endswith(SUFFIXES) else [stem + suffix for suffix in SUFFIXES]
    return next((os.path.normpath(file) for file in files if os.path.isfile(file)), None)


def _resolve_program(argv: Sequence[str], folder: str, path: str) -> list[str]:
    """Return the command with the program's file as its first word, or with the interpreter first for a script."""
    file = find_program(argv[0], path, folder)
    if file is None:
        raise FileNotFoundError(2, "No such file or directory", argv[0])
    interpreter = _find_interpreter(file)
    if not interpreter:
        return [file, *argv[1:]]
    program = find_program(interpreter[0], path)
    if program is None:
        raise NotInstalledError(interpreter[0])
    return [program, *interpreter[1:], *argv]


def _find_interpreter(file: str) -> list[str]:
    """Return the interpreter of a script with its options, or an empty list if the file names none."""
    if file.lower().endswith(SUFFIXES):
        return []
    with open(file, "rb") as script:
        first_line = script.readline(256)
    if not first_line.startswith(b"#!"):
        interpreter = _INTERPRETERS.get(os.path.splitext(file)[1].lower())
        return [interpreter] if interpreter else []
    words = [word for word in first_line[2:].decode(errors="replace").split() if word != "-S"]
    if words and posixpath.basename(words[0]) == "env":
        del words[0]
    return [posixpath.basename(words[0]), *words[1:]] if words else []


def _translate_script(argv: Sequence[str], folder: str, path: str) -> WindowsCommand:
    """Translate `sh -c SCRIPT`, without a shell if possible.

    A single plain command is started directly. Otherwise sh is used, because it behaves most like Linux. If sh is not
    installed, cmd can still run a series of plain commands.
    """
    steps = _split_plain_commands(argv[2], argv[3:])
    working_folder = folder
    while steps and len(steps) > 1 and steps[0][0] == "cd" and len(steps[0]) == 2:
        working_folder = os.path.normpath(os.path.join(working_folder, steps.pop(0)[1]))
    has_glob = re.search(r"[*?]", re.sub(_QUOTED, "", argv[2]))
    if steps and len(steps) == 1 and not has_glob and _TO_DEV_NULL not in steps[0]:
        return translate_command(steps[0], working_folder, path)
    if shell := find_program("sh", path):
        return WindowsCommand(subprocess.list2cmdline([shell, *argv[1:]]), folder)
    if not steps:
        raise NotInstalledError("sh")
    return WindowsCommand(
        _cmd_command_line([_resolve_for_cmd(step, working_folder, path) for step in steps]), working_folder
    )


def _split_plain_commands(script: str, arguments: Sequence[str]) -> list[list[str]] | None:
    """Split a script into its commands, or return None if it does more than run one command after another.

    `arguments` starts with the script's $0.
    """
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
            steps[-1].append(_unquote(token))
    steps = [step for step in steps if step]
    return None if any(_SHELL_ONLY_WORD.fullmatch(step[0]) for step in steps) else steps


def _unquote(word: str) -> str:
    return re.sub(rf"""{_QUOTED}|\\([ '"])""", lambda part: part[1] or part[0][1:-1], word)


def _resolve_for_cmd(step: list[str], folder: str, path: str) -> list[str]:
    try:
        return _resolve_program(step, folder, path)
    except FileNotFoundError:  # The program is built into cmd, or an earlier step will create it.
        return [step[0].replace("/", "\\"), *step[1:]]


def _cmd_command_line(steps: Sequence[Sequence[str]]) -> str:
    """Return a command line that runs the steps in cmd.

    With /s, cmd removes the outer quotes and no others. With /d, it skips the user's start-up commands.
    """
    lines = []
    for step in steps:
        line = " ".join(">NUL" if word == _TO_DEV_NULL else quote_word(word) for word in step)
        lines.append(f"call {line}" if len(steps) > 1 and step[0].lower().endswith(_BATCH_SUFFIXES) else line)
    return f'{quote_word(os.environ.get("COMSPEC", "cmd.exe"))} /d /q /s /c "{" && ".join(lines)}"'
