"""Describe a compiler or a runtime: what a language requires, and what was found on this host."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from arena.common.system import by_system


class HomeQuery(NamedTuple):
    """A home query is a command that makes a tool print the folder where it is really installed."""

    arguments: tuple[str, ...]
    output_pattern: str = r"(.+)"
    """The first group of this pattern captures the folder from the output."""


@dataclass(frozen=True)
class ToolSpec:
    """A tool specification says how to find a tool, and how to install it."""

    name: str
    install: str = ""
    """This advice is shown on a host that lacks the tool."""
    install_on_windows: str = ""
    """This advice replaces `install` on Windows."""
    folders: tuple[str, ...] = ()
    """These globs match the folders where installers put the tool, because not all installers add it to PATH."""
    other_names: tuple[str, ...] = ()
    """These programs can be used instead, if no program has the tool's name."""
    comes_with: tuple[str, ...] = ()
    """The same advice also installs these programs."""
    version_argument: str = "--version"
    home_query: HomeQuery | None = None
    files_beside: tuple[str, ...] = ()
    """A tool that is at the top of its own folder, and not in a `bin`, needs these files from that folder."""

    @property
    def advice(self) -> str:
        return by_system(self.install, windows=self.install_on_windows or self.install)


@dataclass(frozen=True)
class Tool:
    """A tool is a compiler or a runtime that was found on this host."""

    path: str
    readable: tuple[str, ...] = ()
    """The tool must be able to read these paths, which are outside the system's folders."""

    def sibling(self, name: str) -> str:
        return os.path.join(os.path.dirname(os.path.realpath(self.path)), name)
