"""A compiler or a runtime: as a language asks for it, and as it was found on this host."""

import os
from dataclasses import dataclass
from typing import NamedTuple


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
    other_names: tuple[str, ...] = ()
    """Programs that do as well, if none has its name."""
    comes_with: tuple[str, ...] = ()
    """Programs that the same advice installs."""
    version_argument: str = "--version"
    home_question: HomeQuestion | None = None
    files_beside: tuple[str, ...] = ()
    """For a tool that lies at the top of its own folder, and not in a `bin`: what it needs there."""


@dataclass(frozen=True)
class Tool:
    path: str
    readable: tuple[str, ...] = ()
    """What it needs outside the system's folders."""

    def sibling(self, name: str) -> str:
        return os.path.join(os.path.dirname(os.path.realpath(self.path)), name)
