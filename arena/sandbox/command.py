"""What to launch, and under which protections."""

from collections.abc import Mapping
from typing import NamedTuple


class Isolation(NamedTuple):
    """The kernel features that a sandbox is made of."""

    landlock_abi: int
    namespaces: bool

    @property
    def scopes_signals(self) -> bool:
        return self.namespaces or self.landlock_abi >= 6

    def protections(self) -> list[str]:
        """Their names, as the results record them."""
        return [f"landlock-{self.landlock_abi}", "seccomp", "rlimits"] + ["namespaces"] * self.namespaces


class Allowance(NamedTuple):
    """What a command and all its children may use."""

    memory_mb: int
    scratch_mb: int = 64
    threads: int = 128
    processes: int = 32


class Command(NamedTuple):
    argv: tuple[str, ...]
    folder: str
    """Its own files, and its working directory."""
    env: Mapping[str, str]
    allowance: Allowance
    isolation: Isolation | None
    """None for `sandbox: off`."""
    readable: tuple[str, ...] = ()
    """Its runtime."""
    writes_folder: bool = False
    """True for a build."""


class CannotExecute(Exception):
    """The command's program is missing or is no program. That is the bot's fault; an OSError is the host's."""
