"""Read requirements.txt and the files that it includes. Options that would configure pip are never applied."""

import posixpath
import re
from collections.abc import Iterator

from arena.common.text import one_line, quote_redacted
from arena.league.bots.spec import UnusableBotError
from arena.league.requirements import THIS_PROJECT, requirement_name
from arena.submissions.dependencies.errors import ONLY_HOST_INDEX_HINT, external_source_error
from arena.submissions.dependencies.python.requirements import Requirements
from arena.submissions.dependencies.requirement_files import BotFiles, read_submitted_text

MAX_INCLUDED_FILES = 100
MAX_LINE_LENGTH = 100_000

_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_HASH = re.compile(r"\s--hash[\s=]+(\w+):(\w+)")
_FROZEN_EDITABLE = re.compile(r"# Editable .*\((.+)\)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_IGNORED_OPTIONS = ("--only-binary", "--prefer-binary", "--require-hashes")


class RequirementsReader:
    def __init__(self, files: BotFiles, project_folder: str, requirements: Requirements) -> None:
        self._files = files
        self._project_folder = project_folder
        self._requirements = requirements
        self._seen: set[tuple[str, bool]] = set()

    def include(self, target: str, where: str, folder: str, constraint: bool = False) -> None:
        path = posixpath.normpath(posixpath.join(folder, target.strip("\"'").replace("\\", "/")))
        text = read_submitted_text(self._files, path)
        if text is None:
            raise UnusableBotError(
                f"{where}: {quote_redacted(target)} is not one of the bot's files. Submit it, or remove that line."
            )
        if (path, constraint) in self._seen:
            return
        self._seen.add((path, constraint))
        if len(self._seen) > MAX_INCLUDED_FILES:
            raise UnusableBotError(
                f"{where}: more than {MAX_INCLUDED_FILES} files are included. List the packages in one."
            )
        for number, line, editable_name in _logical_lines(text):
            if editable_name != THIS_PROJECT:
                self._read_line(line, f"{one_line(path)}, line {number}", posixpath.dirname(path), constraint)

    def _read_line(self, line: str, where: str, folder: str, constraint: bool) -> None:
        if len(line) > MAX_LINE_LENGTH:
            raise UnusableBotError(f"{where}: the line is too long to be a requirement. Put each on a line of its own.")
        option, value = match.groups() if (match := _OPTION.fullmatch(line)) else ("", line)
        if option in ("-r", "--requirement", "-c", "--constraint"):
            self.include(value, where, folder, constraint or option in ("-c", "--constraint"))
        elif option in ("", "-e", "--editable") and self._add_if_local(value, editable=bool(option)):
            return
        elif option in ("-e", "--editable"):
            if requirement_name(value) != THIS_PROJECT:
                raise external_source_error(where, line)
        elif option and option not in _IGNORED_OPTIONS:
            raise _forbidden_option_error(where, option)
        elif not option:
            hashes = frozenset(digest.lower() for algorithm, digest in _HASH.findall(line) if algorithm == "sha256")
            requirement = _HASH.sub("", line)
            if other_option := re.search(r"\s(--[\w-]+)", requirement):
                raise _forbidden_option_error(where, other_option[1])
            self._requirements.add(requirement, where, hashes, constraint)

    def _add_if_local(self, text: str, editable: bool) -> bool:
        # pip starts a path at the folder where it runs, and not at that of the file that is being read.
        return self._requirements.add_if_local(_HASH.sub("", text), self._files, self._project_folder, editable)


def _forbidden_option_error(where: str, option: str) -> UnusableBotError:
    return UnusableBotError(
        f"{where}: a bot cannot set the option {quote_redacted(option)}. Remove it. {ONLY_HOST_INDEX_HINT}"
    )


def _logical_lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each logical line without its comment, as a tuple of line number, text and package name.

    The name comes from `#egg=`, or from the comment that `pip freeze` puts before an editable package. Otherwise it is
    "".
    """
    pieces: list[str] = []
    frozen_name = ""
    for number, physical_line in enumerate([*text.split("\n"), ""], 1):
        if match := _FROZEN_EDITABLE.match(physical_line[:200]):
            frozen_name = requirement_name(match[1])
        piece = re.sub(r"(^|\s)#.*", "", physical_line).rstrip()
        pieces.append(piece.removesuffix("\\"))
        if piece.endswith("\\"):
            continue
        if line := "".join(pieces).strip():
            if egg := _EGG.search(line):
                name = requirement_name(egg[1])
            elif line.startswith("-e"):
                name = frozen_name
            else:
                name = ""
            yield number - len(pieces) + 1, line, name
            frozen_name = ""
        pieces = []
