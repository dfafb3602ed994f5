"""Finding programs, and spelling commands."""

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.common.system.windows import command_lines

SYSTEMS_OWN = ("/usr/bin/", "/usr/lib") if sys.platform == "linux" else ()
"""Where a tool is what it seems. macOS keeps stubs there for those that are not installed."""

# Linux's, fixed or not, and macOS's.
_UNIX_EXECUTABLE = re.compile(rb"\x7fELF.{12}[\x02\x03]\0|\xcf\xfa\xed\xfe.{8}\x02\0", re.DOTALL)


def existing_folders(patterns: Iterable[str]) -> list[str]:
    """Those that globs find, the latest version first. A glob may start with a variable, such as %ProgramFiles%."""
    folders = []
    for pattern in patterns:
        if variable := re.match(r"%(.+?)%", pattern):
            if not (value := os.environ.get(variable[1])):
                continue
            pattern = glob.escape(value + ("/" if value.endswith(":") else "")) + pattern[variable.end() :]
        found = [os.path.normpath(path) for path in glob.glob(pattern) if os.path.isdir(path)]
        folders += sorted(found, key=lambda path: [int(number) for number in re.findall(r"\d+", path)], reverse=True)
    return folders


if sys.platform == "win32":
    READY_MADE: tuple[str, ...] = command_lines.SUFFIXES
    """The suffixes of files that can be a bot with no source and no bot.yaml."""
    find_program = command_lines.find
    split_words = command_lines.split_words
    _typed = command_lines.typed

    def missing_interpreter(argv: Sequence[str], folder: str, path: str) -> str | None:
        try:
            command_lines.launch_of(argv, folder, path)
        except command_lines.NotInstalled as missing:
            return missing.program
        except OSError:  # Starting it will say so.
            pass
        return None

    def is_executable(file: Path) -> bool:
        return file.suffix.lower() == ".exe"

    def can_start(file: Path) -> bool:
        return command_lines.find(str(file), "") is not None

else:
    READY_MADE: tuple[str, ...] = ()
    split_words = shlex.split
    _typed = shlex.quote

    def find_program(name: str, path: str, folder: str = "") -> str | None:
        return shutil.which(name, path=path)

    def missing_interpreter(argv: Sequence[str], folder: str, path: str) -> str | None:
        """A shell or an interpreter that a command needs, where the system cannot be counted on to have one."""
        return None

    def is_executable(file: Path) -> bool:
        """Whether it is a compiled program."""
        with file.open("rb") as opened:
            return _UNIX_EXECUTABLE.match(opened.read(18)) is not None

    def can_start(file: Path) -> bool:
        return file.is_file() and (file.suffix.lower() not in command_lines.SUFFIXES or is_executable(file))


def as_typed(*words: str | os.PathLike[str]) -> str:
    """Paths or names as they would have to be typed at this system's prompt."""
    return " ".join(_typed(os.fspath(word)) for word in words)
