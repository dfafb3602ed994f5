"""Packages from an index: what a league asks for, and what that was resolved to."""

from dataclasses import dataclass
from typing import Literal

Ecosystem = Literal["python", "node"]


@dataclass(frozen=True)
class Dependencies:
    """What a league lets a bot have."""

    python: tuple[str, ...] = ()
    """The league's `packages`, as requirements."""
    fetch: bool = False
    """Whether the bot's own requirements are honoured."""

    def __bool__(self) -> bool:
        return bool(self.python or self.fetch)


@dataclass(frozen=True)
class Package:
    """It holds no address, since an index's may hold a password."""

    name: str
    version: str
    file: str
    """The name of its wheel or tarball."""
    sha256: str
    place: str = ""
    """For Node: its folder, such as `node_modules/a/node_modules/b`."""
    platform: str = ""
    """For Node: the platform that it was chosen for, such as `linux-x64-glibc`, unless it runs on all."""


@dataclass(frozen=True)
class Environment:
    ecosystem: Ecosystem
    packages: tuple[Package, ...]
    own: bool = False
    """Whether a bot asked for these, and not the league."""
