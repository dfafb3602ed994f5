"""Show progress on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from typing import TYPE_CHECKING, Self

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from arena.cli.terminal import console, format_time_span, warn
from arena.common.progress import Progress
from arena.common.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_UNIT_BY_STAGE = {
    "fetching": "bots", "building": "bots", "checking": "bots", "fitting": "steps", "measuring luck": "games",
    "playing": "games", "asking": "bots", "reading": "bots", "tuning": "games", "testing": "games",
    "reviewing": "games",
}  # fmt: skip
_STAGES_THAT_PLAY_GAMES = ("playing", "tuning", "testing")
_SECONDS_BETWEEN_LINES = 5.0
_SECONDS_BETWEEN_FRAMES = 0.1


class ProgressDisplay:
    """A progress display is a listener that prints each update.

    `quiet` is for a command that is usually fast. Only its notes are then printed, unless stderr is a terminal.
    """

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._stage = ""
        self._stage_started_at = self._last_shown_at = 0.0
        self._done_at_stage_start = 0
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
        is_new_stage = progress.stage != self._stage
        if is_new_stage:
            self._stage = progress.stage
            self._stage_started_at = now
            self._done_at_stage_start = progress.done
        is_terminal = sys.stderr.isatty()
        min_interval = _SECONDS_BETWEEN_FRAMES if is_terminal else _SECONDS_BETWEEN_LINES
        if is_new_stage or progress.done == progress.total or now - self._last_shown_at >= min_interval:
            self._last_shown_at = now
            status = self._format_status(progress, now - self._stage_started_at)
            if is_terminal:
                self._draw(progress, status)
            elif not self._quiet:
                warn(f"{progress.title}: {status}".replace("\n", "; "))

    def _format_status(self, progress: Progress, elapsed: float) -> str:
        is_open_ended = progress.stage in _STAGES_THAT_PLAY_GAMES and not progress.total
        of_total = "" if is_open_ended else f"/{progress.total:,}"
        parts = [f"{progress.done:,}{of_total} {_UNIT_BY_STAGE[progress.stage]}"]
        if progress.stage in _STAGES_THAT_PLAY_GAMES and progress.done > self._done_at_stage_start:
            speed = (progress.done - self._done_at_stage_start) / elapsed
            digits = 0 if speed >= 10 else 2
            parts.append(f"{speed:,.{digits}f} games/s")
            if progress.done < progress.total or is_open_ended:
                parts.append(progress.message or f"{format_time_span((progress.total - progress.done) / speed)} left")
        return ", ".join(parts)

    def _draw(self, progress: Progress, status: str) -> None:
        """Draw the bar. The first line of the status goes beside it, and any other lines go below it."""
        from rich.live import Live  # Only a terminal needs these.
        from rich.progress_bar import ProgressBar

        if self._bar is None:
            self._bar = Live(console=console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
            self._bar.start()
        first_line, *other_lines = printable(status).split("\n")
        line = Table.grid(Column(no_wrap=True), Column(), Column(no_wrap=True), padding=(0, 1))
        bar = ProgressBar(progress.total, progress.done) if progress.total else Text()
        line.add_row(Text(progress.title), bar, Text(first_line))
        self._bar.update(Group(line, *map(Text, other_lines)), refresh=True)
