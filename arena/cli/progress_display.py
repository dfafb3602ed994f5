"""Progress on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from typing import TYPE_CHECKING, Self

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from arena.cli.terminal import console, show_span, warn
from arena.common.progress import Progress
from arena.common.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_UNITS = {
    "fetching": "bots", "building": "bots", "checking": "bots", "fitting": "steps", "measuring luck": "games",
    "playing": "games", "asking": "bots", "reading": "bots", "tuning": "games", "testing": "games",
    "reviewing": "games",
}  # fmt: skip
_PLAYING = ("playing", "tuning", "testing")
_SECONDS_BETWEEN_LINES = 5.0
_SECONDS_BETWEEN_FRAMES = 0.1


class ProgressDisplay:
    """A listener. With `quiet`, a command that is usually instant prints only its notes when stderr is no terminal."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._stage = ""
        self._started = self._shown = 0.0
        self._done_before = 0
        self._bar: Live | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def __call__(self, progress: Progress) -> None:
        if progress.stage == "note":
            if self._bar:
                self._bar.console.print(Text(printable(progress.message), style="yellow"), soft_wrap=True)
            else:
                warn(progress.message)
            return
        now = time.perf_counter()  # On Windows, `monotonic` may not move between two results.
        starting = progress.stage != self._stage
        if starting:
            self._stage, self._started, self._done_before = progress.stage, now, progress.done
        on_screen = sys.stderr.isatty()
        pause = _SECONDS_BETWEEN_FRAMES if on_screen else _SECONDS_BETWEEN_LINES
        if starting or progress.done == progress.total or now - self._shown >= pause:
            self._shown = now
            status = self._status(progress, now - self._started)
            if on_screen:
                self._draw(progress, status)
            elif not self._quiet:
                warn(f"{progress.stage}: {status}".replace("\n", "; "))

    def _status(self, progress: Progress, elapsed: float) -> str:
        is_open_ended = progress.stage == "tuning" and not progress.total
        of_total = "" if is_open_ended else f"/{progress.total:,}"
        parts = [f"{progress.done:,}{of_total} {_UNITS[progress.stage]}"]
        if progress.stage in _PLAYING and progress.done > self._done_before:
            speed = (progress.done - self._done_before) / elapsed
            parts.append(f"{speed:,.{0 if speed >= 10 else 2}f} games/s")
            if progress.done < progress.total or is_open_ended:
                parts.append(progress.message or f"{show_span((progress.total - progress.done) / speed)} left")
        return ", ".join(parts)

    def _draw(self, progress: Progress, status: str) -> None:
        """What follows the first line of the status goes under the bar."""
        from rich.live import Live  # Only a terminal needs these.
        from rich.progress_bar import ProgressBar

        if self._bar is None:
            self._bar = Live(console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
            self._bar.start()
        beside, *below = printable(status).split("\n")
        line = Table.grid(Column(no_wrap=True), Column(), Column(no_wrap=True), padding=(0, 1))
        bar = ProgressBar(progress.total, progress.done) if progress.total else Text()
        line.add_row(Text(progress.stage), bar, Text(beside))
        self._bar.update(Group(line, *map(Text, below)), refresh=True)
