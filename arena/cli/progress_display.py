"""Progress on stderr: a bar on a terminal, and plain lines anywhere else."""

import sys
import time
from typing import TYPE_CHECKING, Self

from rich.text import Text

from arena.cli.terminal import console, show_span, warn
from arena.progress import Progress
from arena.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bars

_UNITS = {
    "fetching": "bots", "building": "bots", "checking": "bots", "fitting": "steps", "measuring luck": "games",
    "playing": "games", "asking": "bots", "reading": "bots", "reviewing": "games",
}  # fmt: skip
_SECONDS_BETWEEN_LINES = 5.0
_SECONDS_BETWEEN_FRAMES = 0.1


class ProgressDisplay:
    """A listener. With `quiet`, a command that is usually instant prints only its notes when stderr is no terminal."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._stage = ""
        self._started = self._shown = 0.0
        self._done_before = 0
        self._bar: Bars | None = None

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
        now = time.monotonic()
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
                warn(f"{progress.stage}: {status}")

    def _status(self, progress: Progress, elapsed: float) -> str:
        parts = [f"{progress.done:,}/{progress.total:,} {_UNITS[progress.stage]}"]
        if progress.stage == "playing" and progress.done > self._done_before:
            speed = (progress.done - self._done_before) / elapsed
            parts.append(f"{speed:,.{0 if speed >= 10 else 2}f} games/s")
            if progress.done < progress.total:
                parts.append(progress.message or f"{show_span((progress.total - progress.done) / speed)} left")
        return ", ".join(parts)

    def _draw(self, progress: Progress, status: str) -> None:
        if self._bar is None:
            from rich import progress as bars  # Only a terminal needs it.

            # No refresh thread, because this process forks the workers.
            self._bar = bars.Progress(
                bars.TextColumn("{task.description}"),
                bars.BarColumn(bar_width=None),
                bars.TextColumn("{task.fields[status]}", markup=False),
                console=console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task("", status="")
            self._bar.start()
        task = self._bar.task_ids[0]
        self._bar.reset(task, description=progress.stage, completed=progress.done, total=progress.total, status=status)
