"""Words a failed exchange as a fault that its author can act on."""

import re
import signal

from arena.limits import Limits, show_duration
from arena.referee.channel import OUTPUT_LIMIT, Channel, Exited, Flooded
from arena.referee.faults import BotFault, FaultKind
from arena.referee.replies import why_no_reply
from arena.sandbox.launch import LESS_MEMORY, OverAllowance
from arena.text import printable

_STDERR_LINES = 12
_SHELL_SIGNAL_BASE = 128
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|out of memory|bad_alloc|allocation of \d+ bytes failed|allocation failed|Cannot allocate memory"
)
_FLUSH = "Flush stdout after each reply: fflush(stdout) in C, std::endl in C++, flush() in Java, Rust and Go."
_SIGNALS = {
    signal.SIGSEGV: "a bad pointer, an index out of bounds, endless recursion, or a malloc that returned NULL",
    signal.SIGABRT: "abort(), a failed assertion or an uncaught exception",
    signal.SIGFPE: "a division by zero",
    signal.SIGXFSZ: "a file larger than the scratch folder allows",
}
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
    r"ModuleNotFound|Cannot find module": "Put that module in the bot's folder, or have it installed beside arena.",
    r"No such file|ENOENT|FileNotFound": "Make the bot a folder with its data files in it, and use relative paths.",
}


def diagnose(failure: Exception, channel: Channel, turn: int, limits: Limits) -> BotFault:
    """`turn` is 0 for the greeting."""
    when = f"On turn {turn}" if turn else "At start-up"
    channel.collect_stderr()
    stderr = _end_of_stderr(channel)
    kind: FaultKind
    if isinstance(failure, OverAllowance):
        kind = "memory" if failure.memory else "crash" if turn else "startup"
        return BotFault(kind, f"{when} it {failure}, and was killed. {failure.advice}")
    if isinstance(failure, Flooded):
        return BotFault(
            "output_limit",
            f"{when} it printed more than {OUTPUT_LIMIT >> 20} MB on stdout. "
            "Look for an endless loop, and send debug output to stderr.",
        )
    if isinstance(failure, Exited):
        kind, text = _exit(channel, stderr, turn, limits)
    else:
        kind, text = "timeout" if turn else "startup", _silence(channel, turn, limits)
    return BotFault(kind, f"{when} {text}" + (f"\nThe end of its stderr:\n{stderr}" if stderr else ""))


def _exit(channel: Channel, stderr: str, turn: int, limits: Limits) -> tuple[FaultKind, str]:
    status = channel.child.returncode() or 0
    if status and _OUT_OF_MEMORY.search(printable(channel.stderr_tail + channel.last_line[:1000])):
        return "memory", f"it ran out of its {limits.memory_mb} MB of memory. {LESS_MEMORY}"
    number = -status if status < 0 else status - _SHELL_SIGNAL_BASE
    if number in _SIGNALS or status < 0:
        cause = f": look for {_SIGNALS[signal.Signals(number)]}" if number in _SIGNALS else ""
        text = f"it was killed by signal {number} ({signal.strsignal(number)}){cause}."
    elif status:
        text = f"it exited with status {status}."
    else:
        text = (
            "it exited without answering. A bot keeps reading lines until its input ends; "
            "with the Python SDK, end the file with run(choose)."
        )
    known = _HINTS | (_SANDBOX_HINTS if channel.child.command.isolation else {})
    hints = [hint for pattern, hint in known.items() if re.search(pattern, stderr)]
    return "crash" if turn else "startup", " ".join([text, *hints[:1], *_last_words(channel, turn)])


def _silence(channel: Channel, turn: int, limits: Limits) -> str:
    if channel.unsent:
        return "it had stopped reading its input. Read every line from stdin, and never close it."
    waited = f"it gave no reply within {show_duration(limits.move_ms if turn else limits.startup_ms)}."
    if last_words := _last_words(channel, turn):
        return f"{waited} {last_words[0]}"
    if turn:
        return f"{waited} Think for less than time_ms, and answer every turn. {_FLUSH}"
    return f'{waited} Answer the hello line with {{"ready":true}}. {_FLUSH}'


def _last_words(channel: Channel, turn: int) -> list[str]:
    example = f'{{"id":{turn},"action":0}}' if turn else '{"ready":true}'
    if channel.unfinished.strip():
        return [why_no_reply(channel.unfinished, False, example)]
    return [why_no_reply(channel.last_line, True, example)] if channel.last_line else []


def without_host_paths(text: str, folder: str) -> str:
    """They mean nothing to the author, and would make two hosts' exports differ."""
    text = text.replace(f"{folder}/", "")
    return re.sub(r'File "/[^"\n]{0,300}/((?:arena|python3[.\d]*)/)', r'File "\1', text)


def _end_of_stderr(channel: Channel) -> str:
    text = without_host_paths(printable(channel.stderr_tail), channel.child.command.folder)
    if channel.child.scratch:
        text = text.replace(channel.child.scratch, "$TMPDIR")
    lines = [line[:300] for line in text.splitlines() if line.strip() and not line.startswith("Picked up JAVA_TOOL")]
    return "\n".join(lines[-_STDERR_LINES:])
