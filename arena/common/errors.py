"""Define the exceptions that reach a caller. Each message names the cause and the fix."""

OUT_OF_MEMORY_MESSAGE = "This host ran out of memory. Close other programs or lower --workers."


class ArenaError(Exception):
    """This is the base class of every error that arena raises on purpose."""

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
    """A game refuses one of its rules. `keys` is the path to the value, so that its line in a file can be found."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


def describe_exception(error: BaseException, *, name_function: bool = False) -> str:
    """Return the type and the message of an exception, with the file and the line that raised it."""
    import os
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    location = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
    if name_function:
        location += f", in {frame.name}"
    return f"{type(error).__name__}: {error} ({location})"


def as_arena_error(error: Exception) -> ArenaError:
    """Return the error itself if it is an ArenaError, and otherwise wrap it in one."""
    return error if isinstance(error, ArenaError) else wrap_unexpected_error(error)


def wrap_unexpected_error(error: Exception) -> ArenaError:
    """Turn an exception that nothing else caught into a HostError or an EngineError.

    Call this at the top level of a process. The failure of a bot or a game never gets that far, so the cause is the
    host or arena itself.
    """
    if isinstance(error, MemoryError):
        return HostError(OUT_OF_MEMORY_MESSAGE)
    if isinstance(error, OSError):
        return HostError(f"This host failed: {error}. Check its disk space and permissions, and run again.")
    return EngineError(
        f"arena itself failed with {describe_exception(error)}. No bot caused this. ARENA_DEBUG=1 shows more."
    )
