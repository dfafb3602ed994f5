"""Words a failed exchange as a fault that its author can act on."""

import re
import signal
from dataclasses import dataclass

from arena.common.limits import Limits, show_duration
from arena.common.text import printable
from arena.referee.channel import Exited
from arena.referee.faults import BotFault, FaultKind
from arena.referee.output import OUTPUT_LIMIT, Flooded
from arena.referee.replies import why_no_reply
from arena.sandbox.clock import TimeUp
from arena.sandbox.output import without_host_paths
from arena.sandbox.transport import LESS_MEMORY, OverAllowance, Surroundings, fatal_signal

_STDERR_LINES = 12
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|out of memory|bad_alloc|allocation of \d+ bytes failed|allocation failed|Cannot allocate memory"
)
_SANITIZER_FAILED = re.compile(
    r"ReserveShadowMemoryRange|Sanitizer (failed to allocate|has encountered a fatal error|can not mmap)"
    r"|Sanitizer: (unexpected memory mapping|failed to (intercept|allocate))|Shadow memory range"
)
_NO_SANITIZERS = (
    "AddressSanitizer and its kin cannot run in the sandbox. Build without -fsanitize to play, or debug with "
    "--no-sandbox."
)
FLUSH = "Flush stdout after each reply: fflush(stdout) in C, std::endl in C++, flush() in Java, Rust and Go."
_NO_BANK = (
    "If only a rare turn is slow, as in a JVM's warm-up or at a garbage collection, warm up before answering hello, "
    "or give the league a time bank, such as `bank: 500ms` under `limits`."
)
# By their numbers and names on Linux, so that a crash reads the same on every system.
_SIGNALS = {
    11: (
        "Segmentation fault",
        "a bad pointer, an index out of bounds, endless recursion, or a malloc that returned NULL",
    ),
    6: ("Aborted", "abort(), a failed assertion or an uncaught exception"),
    8: ("Floating point exception", "a division by zero"),
    25: ("File size limit exceeded", "a file larger than the scratch folder allows"),
}
_NO_DLL = 0xC0000135
# What the end of stderr may say, and what that probably means.
_SANDBOX_HINTS = {
    r"socket|getaddrinfo|urlopen|Network is|name resolution": "Bots have no network.",
    r"SemLock|sem_open": "On this host multiprocessing has no locks. Use threads: a bot has one core anyway.",
    r"No space left|File too large": "Its scratch folder is full. Write less.",
    r"Permission denied|Read-only file|EACCES|EROFS|not permitted": (
        "A bot reads only its own folder, and writes only in $TMPDIR."
    ),
    r"start new thread|native thread|temporarily unavailable": "It started too many threads or processes.",
}
_HINTS = {
    r"ModuleNotFound": (
        "Put that module in the bot's folder. If it is a package, the league can list it under `packages`, or say "
        "`dependencies: fetch` to honour the bot's requirements.txt."
    ),
    r"Cannot find (module|package)": (
        "Put that module in the bot's folder. If it is a package, include node_modules, or have the league say "
        "`dependencies: fetch` to honour the bot's package.json."
    ),
    r"No such file|ENOENT|FileNotFound": "Make the bot a folder with its data files in it, and use relative paths.",
}


Cause = TimeUp | Exited | Flooded | OverAllowance


@dataclass(frozen=True)
class Breakdown:
    """All that is known of an exchange that failed."""

    cause: Cause
    turn: int
    """0 for the greeting."""
    limits: Limits
    surroundings: Surroundings
    unread_input: bool = False
    last_line: bytes = b""
    unfinished_line: bytes = b""
    stderr: bytes = b""
    """The end of it."""


def diagnose(breakdown: Breakdown, when: str = "") -> BotFault:
    """`when` opens the detail, for an exchange that is neither a turn nor the greeting."""
    cause, turn = breakdown.cause, breakdown.turn
    when = when or (f"On turn {turn}" if turn else "At start-up")
    stderr = _end_of_stderr(breakdown)
    kind: FaultKind
    if isinstance(cause, OverAllowance):
        kind = "memory" if cause.memory else "crash" if turn else "startup"
        return BotFault(kind, f"{when} it {cause}, and was killed. {cause.advice}")
    if isinstance(cause, Flooded):
        return BotFault(
            "output_limit",
            f"{when} it printed more than {OUTPUT_LIMIT >> 20} MB on stdout. "
            "Look for an endless loop, and send debug output to stderr.",
        )
    if isinstance(cause, Exited):
        kind, text = _exit(breakdown, cause.status, stderr)
    else:
        kind, text = "timeout" if turn else "startup", _silence(breakdown)
    return BotFault(kind, with_stderr(f"{when} {text}", breakdown))


def with_stderr(detail: str, breakdown: Breakdown) -> str:
    stderr = _end_of_stderr(breakdown)
    return f"{detail}\nThe end of its stderr:\n{stderr}" if stderr else detail


def _exit(breakdown: Breakdown, status: int, stderr: str) -> tuple[FaultKind, str]:
    if breakdown.surroundings.confined and _SANITIZER_FAILED.search(printable(breakdown.stderr)):
        return "crash" if breakdown.turn else "startup", f"its sanitizer failed. {_NO_SANITIZERS}"
    if status and _OUT_OF_MEMORY.search(printable(breakdown.stderr + breakdown.last_line[:1000])):
        return "memory", f"it ran out of its {breakdown.limits.memory_mb} MB of memory. {LESS_MEMORY}"
    number = fatal_signal(status)
    if number in _SIGNALS:
        name, cause = _SIGNALS[number]
        text = f"it was killed by signal {number} ({name}): look for {cause}."
    elif status < 0:
        text = f"it was killed by signal {number} ({signal.strsignal(number)})."
    elif status == _NO_DLL:
        text = "it could not load a DLL. Put that beside the program, or link with -static."
    elif status:
        text = f"it exited with status {status}."
    else:
        text = (
            "it exited without answering. A bot keeps reading lines until its input ends; "
            "with the Python SDK, end the file with run(choose)."
        )
    known = _HINTS | (_SANDBOX_HINTS if breakdown.surroundings.confined else {})
    hints = [hint for pattern, hint in known.items() if re.search(pattern, stderr)]
    return "crash" if breakdown.turn else "startup", " ".join([text, *hints[:1], *_last_words(breakdown)])


def _silence(breakdown: Breakdown) -> str:
    limits = breakdown.limits
    if breakdown.unread_input:
        return "it had stopped reading its input. Read every line from stdin, and never close it."
    last_words = _last_words(breakdown)
    if not breakdown.turn:
        advice = last_words or [f'Answer the hello line with {{"ready":true}}. {FLUSH}']
        return " ".join([f"it gave no reply within {show_duration(limits.startup_ms)}.", *advice])
    waited = f"it gave no reply within {show_duration(limits.move_ms)}"
    advice = last_words or [f"Think for less than time_ms, and answer every turn. {FLUSH}"]
    if limits.bank_ms:  # Not how much was left, which varies between runs.
        return " ".join([f"{waited} and what was left of its {show_duration(limits.bank_ms)} bank.", *advice])
    return " ".join([f"{waited}.", *advice, _NO_BANK])


def _last_words(breakdown: Breakdown) -> list[str]:
    example = f'{{"id":{breakdown.turn},"action":0}}' if breakdown.turn else '{"ready":true}'
    if breakdown.unfinished_line.strip():
        return [why_no_reply(breakdown.unfinished_line, False, example)]
    return [why_no_reply(breakdown.last_line, True, example)] if breakdown.last_line else []


def _end_of_stderr(breakdown: Breakdown) -> str:
    text = without_host_paths(printable(breakdown.stderr), breakdown.surroundings)
    lines = [line[:300] for line in text.splitlines() if line.strip() and not line.startswith("Picked up JAVA_TOOL")]
    return "\n".join(lines[-_STDERR_LINES:])
