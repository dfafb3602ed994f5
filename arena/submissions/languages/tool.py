"""A compiler or a runtime: as a language asks for it, and as it was found on this host."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from arena.common.system import by_system


class HomeQuestion(NamedTuple):
    """How to make a tool say where it really lives."""

    arguments: tuple[str, ...]
    answer: str = r"(.+)"
    """A pattern whose group is the folder."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    install: str = ""
    """Advice for a host that lacks it."""
    on_windows: str = ""
    """The same for Windows."""
    folders: tuple[str, ...] = ()
    """Globs of where its installers put it, since not all of them add that to PATH."""
    other_names: tuple[str, ...] = ()
    """Programs that do as well, if none has its name."""
    comes_with: tuple[str, ...] = ()
    """Programs that the same advice installs."""
    version_argument: str = "--version"
    home_question: HomeQuestion | None = None
    files_beside: tuple[str, ...] = ()
    """For a tool that lies at the top of its own folder, and not in a `bin`: what it needs there."""

    @property
    def advice(self) -> str:
        return by_system(self.install, windows=self.on_windows or self.install)


@dataclass(frozen=True)
class Tool:
    path: str
    readable: tuple[str, ...] = ()
    """What it needs outside the system's folders."""

    def sibling(self, name: str) -> str:
        return os.path.join(os.path.dirname(os.path.realpath(self.path)), name)
