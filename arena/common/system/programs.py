"""Find programs, and split and quote commands, in the way of this operating system."""

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.common.system.windows import command_lines

SYSTEM_TOOL_PREFIXES = ("/usr/bin/", "/usr/lib") if sys.platform == "linux" else ()
"""A tool whose path starts with one of these is really installed.

macOS has no such paths, because it keeps stubs there for tools that are not installed.
"""

# This matches the header of a Linux executable, position-independent or not, and that of a macOS executable.
_UNIX_EXECUTABLE = re.compile(rb"\x7fELF.{12}[\x02\x03]\0|\xcf\xfa\xed\xfe.{8}\x02\0", re.DOTALL)


def existing_folders(patterns: Iterable[str]) -> list[str]:
    """Return the folders that match the glob patterns, with the latest version first for each pattern.

    A pattern may start with an environment variable, such as %ProgramFiles%.
    """
    folders = []
    for pattern in patterns:
        if variable := re.match(r"%(.+?)%", pattern):
            value = os.environ.get(variable[1])
            if not value:
                continue
            if value.endswith(":"):
                value += "/"
            pattern = glob.escape(value) + pattern[variable.end() :]
        matches = [os.path.normpath(path) for path in glob.glob(pattern) if os.path.isdir(path)]
        folders += sorted(matches, key=version_numbers, reverse=True)
    return folders


def version_numbers(path: str) -> list[int]:
    """Return the numbers in a path, as a key that sorts version 10 after version 9."""
    return [int(number) for number in re.findall(r"\d+", path)]


if sys.platform == "win32":
    PROGRAM_SUFFIXES: tuple[str, ...] = command_lines.SUFFIXES
    """A file with one of these suffixes can be a bot without any source or bot.yaml."""
    find_program = command_lines.find_program
    split_words = command_lines.split_words
    _quote_word = command_lines.quote_word

    def missing_interpreter(argv: Sequence[str], folder: str, path: str) -> str | None:
        try:
            command_lines.translate_command(argv, folder, path)
        except command_lines.NotInstalledError as error:
            return error.program
        except OSError:  # Starting the command will report this error.
            pass
        return None

    def is_compiled_program(file: Path) -> bool:
        return file.suffix.lower() == ".exe"

    def can_start(file: Path) -> bool:
        return command_lines.find_program(str(file), "") is not None

else:
    PROGRAM_SUFFIXES: tuple[str, ...] = ()
    split_words = shlex.split
    _quote_word = shlex.quote

    def find_program(name: str, path: str, folder: str = "") -> str | None:
        return shutil.which(name, path=path)

    def missing_interpreter(argv: Sequence[str], folder: str, path: str) -> str | None:
        """Return the name of a missing shell or interpreter that the command needs. Only Windows checks this."""
        return None

    def is_compiled_program(file: Path) -> bool:
        with file.open("rb") as opened:
            return _UNIX_EXECUTABLE.match(opened.read(18)) is not None

    def can_start(file: Path) -> bool:
        return file.is_file() and (file.suffix.lower() not in command_lines.SUFFIXES or is_compiled_program(file))


def quote_for_shell(*words: str | os.PathLike[str]) -> str:
    """Quote and join paths or names, as a user would have to type them at this system's prompt."""
    return " ".join(_quote_word(os.fspath(word)) for word in words)
