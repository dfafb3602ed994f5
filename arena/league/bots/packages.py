"""Describe the third-party packages that a league allows, and the versions that were chosen for them."""

from dataclasses import dataclass
from typing import Literal

Ecosystem = Literal["python", "node"]


@dataclass(frozen=True)
class Dependencies:
    """Dependencies say which packages a league lets a bot use."""

    python: tuple[str, ...] = ()
    """These are the requirements that the league lists under `packages`."""
    fetch: bool = False
    """If this is true, the bot's own requirements are installed too."""

    def __bool__(self) -> bool:
        return bool(self.python or self.fetch)


@dataclass(frozen=True)
class Package:
    """A package is one exact file from a package index.

    It holds no URL, because the URL of an index may contain a password.
    """

    name: str
    version: str
    file: str
    """This is the file name of the wheel or tarball."""
    sha256: str
    place: str = ""
    """A Node package is installed in this folder, such as `node_modules/a/node_modules/b`."""
    platform: str = ""
    """A Node package was chosen for this platform, such as `linux-x64-glibc`. It is empty if any platform will do."""


@dataclass(frozen=True)
class Environment:
    """An environment is a set of packages that are installed together."""

    ecosystem: Ecosystem
    packages: tuple[Package, ...]
    own: bool = False
    """This is true if a bot asked for the packages, and false if the league did."""
