"""The exceptions that reach a caller. Each message names the cause and the fix."""

import sys


class ArenaError(Exception):
    """The base of every error that arena raises on purpose."""

    exit_status = 1


class InputError(ArenaError):
    """A league, a bot, a results folder or an argument cannot be used as it is."""

    exit_status = 2


class HostError(ArenaError):
    """The machine failed or lacks something. No bot is to blame."""


class GameError(ArenaError):
    """A game's own code failed. No bot is to blame."""


class BotError(ArenaError):
    """A Python callable failed during in-process play."""

    exit_status = 2


class RuleError(InputError):
    """A game refuses one of its rules. `keys` leads to the value, so that a league file can give its line."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


def require_unix() -> None:
    if sys.platform == "win32":
        raise HostError(
            "arena does not run on native Windows. Use WSL2: run `wsl --install` in PowerShell, "
            "open Ubuntu, and install arena there."
        )
