"""Turn a failed exchange with a bot into a fault, with a message that the bot's author can act on."""

import re
import signal
from dataclasses import dataclass

from arena.common.limits import Limits, format_duration
from arena.common.text import printable
from arena.referee.channel import ProcessExited
from arena.referee.faults import BotFault, FaultKind
from arena.referee.output import MAX_STDOUT_BYTES, OutputLimitExceeded
from arena.referee.replies import explain_non_reply
from arena.sandbox.clock import TimeUp
from arena.sandbox.traces import without_host_paths, without_runtime_frames
from arena.sandbox.transport import LESS_MEMORY_ADVICE, OverAllowanceError, RunEnvironment, fatal_signal

AT_STARTUP = "At start-up"
"""Stored faults are searched for these words, so they must not change."""
_MAX_STDERR_LINES = 12
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|out of memory|bad_alloc|allocation of \d+ bytes failed|allocation failed|Cannot allocate memory"
)
_SANITIZER_FAILED = re.compile(
    r"ReserveShadowMemoryRange|Sanitizer (failed to allocate|has encountered a fatal error|can not mmap)"
    r"|Sanitizer: (unexpected memory mapping|failed to (intercept|allocate))|Shadow memory range"
)
_SANITIZER_ADVICE = (
    "Sanitizers such as AddressSanitizer cannot run in the sandbox. Build without -fsanitize, or add --no-sandbox to "
    "debug."
)
_OTHER_GAME = re.compile(r"This bot plays (.{1,100}), but it was asked to play (.{1,100})\.")
"""A starter kit says this when it is given another game."""
_FLUSH_CALLS = {
    "c": "fflush(stdout)",
    "cpp": "std::endl",
    "csharp": "Console.Out.Flush()",
    "go": "your writer's Flush()",
    "java": "System.out.flush()",
    "kotlin": "System.out.flush()",
    "rust": "stdout().flush()",
}
_UNBUFFERED_LANGUAGES = ("python", "javascript", "builtin")
_LANGUAGES_THAT_WARM_UP = ("java", "kotlin", "csharp")
_WARM_UP_ADVICE = (
    "If only its first turns are slow, run your code once before you answer hello. If you run the league yourself, you "
    "can instead write `bank: 500ms` under `limits`."
)
# The numbers and names are those of Linux, so that a crash reads the same on every system.
_SIGNALS = {
    11: (
        "Segmentation fault",
        "a bad pointer, an index out of bounds, endless recursion, or a malloc that returned NULL",
    ),
    6: ("Aborted", "abort(), a failed assertion or an uncaught exception"),
    8: ("Floating point exception", "a division by zero"),
    25: ("File size limit exceeded", "a file larger than the scratch folder allows"),
}
_STATUS_DLL_NOT_FOUND = 0xC0000135
# Each key is a pattern for the end of stderr, and its value is the advice for the likely cause.
_SANDBOX_HINTS = {
    r"socket|getaddrinfo|urlopen|Network is|name resolution": "Bots have no network.",
    r"SemLock|sem_open": "On this host multiprocessing has no locks. Use threads: a bot has one core anyway.",
    r"No space left|File too large": "Its scratch folder is full. Write less.",
    r"Permission denied|Read-only file|EACCES|EROFS|not permitted": (
        "A bot reads only its own folder, and writes only in $TMPDIR."
    ),
    r"start new thread|native thread|temporarily unavailable": "It started too many threads or processes.",
}
_MISSING_LIBRARY = re.compile(
    r"The (module|header) `[^`]{1,200}` is (neither in the bot nor on this host|missing)|No module named '[\w.]{1,100}'"
)
"""Grading searches stored faults for these words, so the hints that hold them must keep them."""
_MISSING_CODE_HINTS = {
    r"ModuleNotFoundError: No module named '([\w.]{1,100})'": (
        r"The module `\1` is neither in the bot nor on this host. Copy it into the bot's folder. If you run the "
        "league yourself, you can instead use `packages` or `dependencies: fetch` in its file."
    ),
    r"Cannot find (?:module|package) '([^'\n]{1,200})'": (
        r"The module `\1` is missing. Send it with the bot, in node_modules if it is a package. If you run the league "
        "yourself, you can instead write `dependencies: fetch` in its file."
    ),
    r"(?:NoClassDefFoundError|ClassNotFoundException): ([\w./$]{1,200})": (
        r"The class `\1` is missing. Send its source or its .jar file with the bot."
    ),
}
_HINTS = {
    r"No such file|ENOENT|FileNotFound": "Make the bot a folder with its data files in it, and use relative paths.",
}


FailureCause = TimeUp | ProcessExited | OutputLimitExceeded | OverAllowanceError


@dataclass(frozen=True)
class ExchangeFailure:
    """This holds all that is known about an exchange with a bot that failed."""

    cause: FailureCause
    turn: int
    """The turn is 0 for the hello message."""
    limits: Limits
    environment: RunEnvironment
    unread_input: bool = False
    last_line: bytes = b""
    unfinished_line: bytes = b""
    stderr: bytes = b""
    """Only the end of stderr is kept."""


def diagnose(failure: ExchangeFailure, when: str = "") -> BotFault:
    """Return the fault for a failed exchange.

    `when` gives the first words of the detail, for an exchange that is neither a turn nor the hello message.
    """
    cause = failure.cause
    if not when:
        when = f"On turn {failure.turn}" if failure.turn else AT_STARTUP
    stderr = _end_of_stderr(failure)
    kind: FaultKind
    if isinstance(cause, OverAllowanceError):
        kind = "memory" if cause.memory else _crash_kind(failure)
        return BotFault(kind, f"{when} it {cause}, and was killed. {cause.advice}")
    if isinstance(cause, OutputLimitExceeded):
        return BotFault(
            "output_limit",
            f"{when} it printed more than {MAX_STDOUT_BYTES >> 20} MB on stdout. "
            "Look for an endless loop, and send debug output to stderr.",
        )
    if isinstance(cause, ProcessExited):
        kind, text = _describe_exit(failure, cause.status, stderr)
    else:
        kind = "timeout" if failure.turn else "startup"
        text = _describe_timeout(failure)
    return BotFault(kind, append_stderr(f"{when} {text}", failure))


def append_stderr(detail: str, failure: ExchangeFailure) -> str:
    stderr = _end_of_stderr(failure)
    return f"{detail}\nThe end of its stderr:\n{stderr}" if stderr else detail


def _crash_kind(failure: ExchangeFailure) -> FaultKind:
    return "crash" if failure.turn else "startup"


def _describe_exit(failure: ExchangeFailure, status: int, stderr: str) -> tuple[FaultKind, str]:
    """Return the kind and the description of the fault of a bot that exited."""
    if not failure.turn and (games := _OTHER_GAME.search(stderr)):
        return "startup", (
            f"it said that it is a bot for {games[1]}, but the game here is {games[2]}. If the bot is right, name its "
            "game with --game or --league. Otherwise start again with `arena new DIR --league FILE`."
        )
    if failure.environment.confined and _SANITIZER_FAILED.search(printable(failure.stderr)):
        return _crash_kind(failure), f"its sanitizer failed. {_SANITIZER_ADVICE}"
    if status and _OUT_OF_MEMORY.search(printable(failure.stderr + failure.last_line[:1000])):
        return "memory", f"it ran out of its {failure.limits.memory_mb} MB of memory. {LESS_MEMORY_ADVICE}"
    signal_number = fatal_signal(status)
    if signal_number in _SIGNALS:
        name, cause = _SIGNALS[signal_number]
        text = f"it was killed by signal {signal_number} ({name}): look for {cause}."
    elif status < 0:
        text = f"it was killed by signal {signal_number} ({signal.strsignal(signal_number)})."
    elif status == _STATUS_DLL_NOT_FOUND:
        text = "it could not load a DLL. Put that beside the program, or link with -static."
    elif status:
        text = f"it exited with status {status}."
    elif failure.environment.language == "python":
        text = "it exited without answering. End the file with run(choose), or keep reading lines until the input ends."
    else:
        text = "it exited without answering. Keep reading lines until the input ends."
    hints_by_pattern = _HINTS | (_SANDBOX_HINTS if failure.environment.confined else {})
    # Node prints the name of a missing module above a long trace, so those hints are looked for in all of stderr.
    whole_stderr = without_host_paths(printable(failure.stderr), failure.environment)
    hints = [
        match.expand(hint)
        for pattern, hint in _MISSING_CODE_HINTS.items()
        if (match := re.search(pattern, whole_stderr))
    ]
    hints += [hint for pattern, hint in hints_by_pattern.items() if re.search(pattern, stderr)]
    return _crash_kind(failure), " ".join([text, *hints[:1], *_explain_last_line(failure)])


def find_own_game(detail: str) -> str | None:
    """Return the game that a bot said it plays, if this is a failure because it was given another."""
    return games[1] if (games := _OTHER_GAME.search(detail)) else None


def find_missing_library(detail: str) -> str | None:
    """Return the words in a stored failure which say that a module or a header is missing, if there are any."""
    match = _MISSING_LIBRARY.search(detail)
    return match[0] if match else None


def _describe_timeout(failure: ExchangeFailure) -> str:
    limits = failure.limits
    if failure.unread_input:
        return "it had stopped reading its input. Read every line from stdin, and never close it."
    explanation = _explain_last_line(failure)
    flush = flush_advice(failure.environment)
    if not failure.turn:
        advice = explanation or ['Answer the hello line with {"ready":true}.', *flush]
        return " ".join([f"it gave no reply within {format_duration(limits.startup_ms)}.", *advice])
    no_reply = f"it gave no reply within {format_duration(limits.move_ms)}"
    advice = explanation or ["Think for less than time_ms, and answer every turn.", *flush]
    if limits.bank_ms:  # The message does not say how much was left, because that varies between runs.
        return " ".join([f"{no_reply} and what was left of its {format_duration(limits.bank_ms)} bank.", *advice])
    warm_up = [_WARM_UP_ADVICE] if failure.environment.language in _LANGUAGES_THAT_WARM_UP else []
    return " ".join([f"{no_reply}.", *advice, *warm_up])


def flush_advice(environment: RunEnvironment) -> list[str]:
    """Return a sentence that says how this bot's language flushes stdout, or none if it does not need to."""
    if environment.language in _UNBUFFERED_LANGUAGES:
        return []
    call = _FLUSH_CALLS.get(environment.language)
    return [f"Flush stdout after each reply, with {call}." if call else "Flush stdout after each reply."]


def _explain_last_line(failure: ExchangeFailure) -> list[str]:
    """Return a sentence that says why the bot's last line was not a reply, or none if it printed nothing."""
    example = f'{{"id":{failure.turn},"action":0}}' if failure.turn else '{"ready":true}'
    if failure.unfinished_line.strip():
        return [explain_non_reply(failure.unfinished_line, False, example)]
    return [explain_non_reply(failure.last_line, True, example)] if failure.last_line else []


def _end_of_stderr(failure: ExchangeFailure) -> str:
    text = without_runtime_frames(without_host_paths(printable(failure.stderr), failure.environment))
    lines = [line[:300] for line in text.splitlines() if line.strip() and not line.startswith("Picked up JAVA_TOOL")]
    return "\n".join(lines[-_MAX_STDERR_LINES:])
