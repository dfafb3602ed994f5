"""Describe a command to launch, with its limits and its protections."""

from collections.abc import Mapping
from typing import NamedTuple

MAX_SCRATCH_FILES = 20_000
BOT_USER_NAME = "bot"
"""A confined bot sees this as its user name."""
SCRATCH_PLACEHOLDER = "{arena-scratch}"
"""In a command's arguments and environment, this stands for its scratch folder, which is created when it starts."""


class Isolation(NamedTuple):
    """An isolation lists the kernel features that a sandbox uses."""

    landlock_abi: int
    namespaces: bool

    @property
    def scopes_signals(self) -> bool:
        """Return whether these features already stop a bot from signalling processes outside its sandbox."""
        return self.namespaces or self.landlock_abi >= 6

    @property
    def allows_renames(self) -> bool:
        """Return whether a command can move one of its own files to another of its folders."""
        return self.landlock_abi >= 2

    def protections(self) -> list[str]:
        """Return the names of the features, as the results record them."""
        base_features = [f"landlock-{self.landlock_abi}", "seccomp", "rlimits"]
        return [*base_features, "namespaces"] if self.namespaces else base_features


class Allowance(NamedTuple):
    """An allowance holds the caps on what a command and all its children may use together."""

    memory_mb: int
    scratch_mb: int = 64
    threads: int = 128
    processes: int = 32


class Command(NamedTuple):
    argv: tuple[str, ...]
    folder: str
    """This folder holds the command's own files, and is its working directory."""
    env: Mapping[str, str]
    allowance: Allowance
    isolation: Isolation | None
    """The isolation is None for `sandbox: off`."""
    readable: tuple[str, ...] = ()
    """The command may also read these paths, which hold its runtime."""
    writes_folder: bool = False
    """Only a build may write in its folder, so this also tells a build from a bot."""
    language: str = ""
    """A bot's language decides which advice its faults give."""

    def with_scratch(self, path: str) -> "Command":
        """Return a copy in which the placeholder for the scratch folder is replaced by `path`."""
        argv = tuple(argument.replace(SCRATCH_PLACEHOLDER, path) for argument in self.argv)
        return self._replace(
            argv=argv, env={name: value.replace(SCRATCH_PLACEHOLDER, path) for name, value in self.env.items()}
        )


class CannotExecuteError(Exception):
    """The command's program is missing or cannot be executed. That is the bot's fault, and an OSError is the host's."""

    def __init__(self, program: str, reason: str) -> None:
        super().__init__(reason)
        self.program = program
