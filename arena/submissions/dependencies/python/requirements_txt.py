"""Reads requirements.txt and the files that it includes. Its options are never obeyed."""

import posixpath
import re
from collections.abc import Iterator

from arena.common.text import one_line, redact
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree
from arena.league.requirements import THIS_PROJECT, name_in
from arena.submissions.dependencies.python.wishes import Wishes
from arena.submissions.dependencies.submitted import text_of
from arena.submissions.dependencies.wording import ONLY_THE_INDEX, url_or_path

MOST_FILES = 100
LONGEST_LINE = 100_000

_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_HASH = re.compile(r"\s--hash[\s=]+(\w+):(\w+)")
_THE_BOT_ITSELF = re.compile(r"(?:file:)?\.[/\\]?(?:\[([\w\s,.-]*)\])?")
_FROZEN_EDITABLE = re.compile(r"# Editable .*\((.+)\)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_TRUE_ANYWAY = ("--only-binary", "--prefer-binary", "--require-hashes")


class RequirementsReader:
    def __init__(self, files: Tree, wishes: Wishes) -> None:
        self._files = files
        self._wishes = wishes
        self._seen: set[tuple[str, bool]] = set()
        self.own_extras: set[str] | None = None
        """If a line names the bot itself: the extras of its pyproject.toml that are wanted."""

    def include(self, target: str, where: str, folder: str = "", constraint: bool = False) -> None:
        path = posixpath.normpath(posixpath.join(folder, target.strip("\"'").replace("\\", "/")))
        text = text_of(self._files, path)
        if text is None:
            raise Unusable(f"{where}: {redact(target)} is not one of the bot's files. Submit it, or remove that line.")
        if (path, constraint) in self._seen:
            return
        self._seen.add((path, constraint))
        if len(self._seen) > MOST_FILES:
            raise Unusable(f"{where}: more than {MOST_FILES} files are included. List the packages in one.")
        for number, line, editable_name in _lines(text):
            if editable_name != THIS_PROJECT:
                self._read_line(line, f"{one_line(path)}, line {number}", posixpath.dirname(path), constraint)

    def _read_line(self, line: str, where: str, folder: str, constraint: bool) -> None:
        if len(line) > LONGEST_LINE:
            raise Unusable(f"{where}: the line is too long to be a requirement. Put each on a line of its own.")
        option, value = match.groups() if (match := _OPTION.fullmatch(line)) else ("", line)
        if option in ("-r", "--requirement", "-c", "--constraint"):
            self.include(value, where, folder, constraint or option in ("-c", "--constraint"))
        elif option in ("", "-e", "--editable") and (itself := _THE_BOT_ITSELF.fullmatch(value)):
            self.own_extras = (self.own_extras or set()) | set(re.findall(r"[\w.-]+", itself[1] or ""))
        elif option in ("-e", "--editable"):
            if name_in(value) != THIS_PROJECT:
                raise url_or_path(where, line)
        elif option and option not in _TRUE_ANYWAY:
            raise _not_obeyed(where, option)
        elif not option:
            hashes = frozenset(digest.lower() for algorithm, digest in _HASH.findall(line) if algorithm == "sha256")
            requirement = _HASH.sub("", line)
            if other := re.search(r"\s(--[\w-]+)", requirement):
                raise _not_obeyed(where, other[1])
            self._wishes.ask(requirement, where, hashes, constraint)


def _not_obeyed(where: str, option: str) -> Unusable:
    return Unusable(f"{where}: a bot cannot set the option {redact(option)}. Remove it. {ONLY_THE_INDEX}")


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Whole lines without comments: their number, their text, and the name that `pip freeze` gives an editable."""
    pieces: list[str] = []
    frozen = ""
    for number, physical in enumerate([*text.split("\n"), ""], 1):
        if match := _FROZEN_EDITABLE.match(physical[:200]):
            frozen = name_in(match[1])
        piece = re.sub(r"(^|\s)#.*", "", physical).rstrip()
        pieces.append(piece.removesuffix("\\"))
        if piece.endswith("\\"):
            continue
        if line := "".join(pieces).strip():
            egg = _EGG.search(line)
            name = name_in(egg[1]) if egg else frozen if line.startswith("-e") else ""
            yield number - len(pieces) + 1, line, name
            frozen = ""
        pieces = []
