"""Find out what the server itself can build. A service has another user and another PATH than a teacher's shell."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Literal

from arena.common.errors import as_arena_error
from arena.league.bots.spec import UnusableBotError
from arena.submissions.building.build import require_toolchains
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.languages.samples import ALL_SAMPLES, Sample
from arena.submissions.languages.toolchains import MissingToolchainError
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.sample_check import sample_bot
from arena.workbench.doctor import SampleReport, try_samples


@dataclass(frozen=True)
class ToolchainStatus:
    title: str
    state: Literal["missing", "found", "works", "fails"]
    """A toolchain is only "found" until its sample has been tried."""
    problem: str = ""


class ToolchainCheck:
    """This check looks for each toolchain. On request, it also builds and plays arena's samples in a worker."""

    def __init__(self) -> None:
        self.failure = ""
        """This says why the last trial ended early, if it did."""
        self._reports: dict[Sample, SampleReport] = {}
        self._running = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._running.locked()

    def statuses(self, allow_read: tuple[str, ...]) -> list[ToolchainStatus]:
        return [self._status_of(sample, allow_read) for sample in ALL_SAMPLES]

    def start(self, allow_read: tuple[str, ...]) -> None:
        """Try every sample in the background, unless that is already under way."""
        if self._running.acquire(blocking=False):
            self._reports = {}
            self.failure = ""
            threading.Thread(target=self._try_samples, args=(allow_read,), daemon=True).start()

    def _try_samples(self, allow_read: tuple[str, ...]) -> None:
        try:
            with using_cache(), LocalPool(1) as pool:
                for sample, report in try_samples(pool, sandbox=True, allow_read=allow_read):
                    self._reports[sample] = report
        except Exception as error:  # The staff see the failure, and the server goes on.
            self.failure = str(as_arena_error(error))
        finally:
            self._running.release()

    def _status_of(self, sample: Sample, allow_read: tuple[str, ...]) -> ToolchainStatus:
        if report := self._reports.get(sample):
            if not report.installed:
                return ToolchainStatus(sample.title, "missing", report.failure)
            return ToolchainStatus(sample.title, "fails" if report.failure else "works", report.failure)
        problem = _find_missing_toolchain(sample, allow_read)
        return ToolchainStatus(sample.title, "missing" if problem else "found", problem)


@cache
def _find_missing_toolchain(sample: Sample, allow_read: tuple[str, ...]) -> str:
    try:
        require_toolchains(sample_bot(sample)[0], allow_read, sandboxed=True)
    except (MissingToolchainError, UnusableBotError) as error:
        return str(error)
    return ""
