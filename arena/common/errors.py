"""The exceptions that reach a caller. Each message names the cause and the fix."""

OUT_OF_MEMORY = "This host ran out of memory. Close other programs or lower --workers."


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


class EngineError(ArenaError):
    """Arena's own code failed. No bot is to blame."""


class BotError(ArenaError):
    """A Python callable failed during in-process play."""

    exit_status = 2


class RuleError(InputError):
    """A game refuses one of its rules. `keys` leads to the value, so that a league file can give its line."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


def located(error: BaseException, *, name_function: bool = False) -> str:
    """An exception, and where it was raised."""
    import os
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
    if name_function:
        place += f", in {frame.name}"
    return f"{type(error).__name__}: {error} ({place})"


def explained(error: Exception) -> ArenaError:
    return error if isinstance(error, ArenaError) else unforeseen(error)


def unforeseen(error: Exception) -> ArenaError:
    """For the edge of a process. A bot's failure or a game's never gets there, so it is the host's or arena's own."""
    if isinstance(error, MemoryError):
        return HostError(OUT_OF_MEMORY)
    if isinstance(error, OSError):
        return HostError(f"This host failed: {error}. Check its disk space and permissions, and run again.")
    return EngineError(f"arena itself failed with {located(error)}. No bot is to blame. ARENA_DEBUG=1 shows more.")
