"""Keep paused bot processes in this worker for their bot's next table."""

import os
from contextlib import suppress
from typing import NamedTuple

from arena.common.document.nodes import argument_node
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system import capacity
from arena.common.system.capacity import max_open_files
from arena.league import units
from arena.referee.process import BotProcess
from arena.sandbox.transport import Footprint, OverAllowanceError
from arena.submissions.building.build import BuiltBot

MAX_GAMES_PER_PROCESS = 1000
"""A process is not kept once it has played this many games, so that a replay never has to feed it many more."""

_OPEN_FILES_PER_PROCESS = 6
_RESERVED_OPEN_FILES = 256
_WANTED_OPEN_FILE_LIMIT = 8192

MEMORY_BUDGET_VARIABLE = "ARENA_REUSE_MEMORY"

# Idle processes may use a quarter of the host's memory and tasks, and half of the memory that would otherwise be free.
_HOST_LIMIT_DIVISOR = 4
_FREE_MEMORY_DIVISOR = 2


class _IdleProcess(NamedTuple):
    version: str
    built: BuiltBot
    process: BotProcess
    footprint: Footprint


class IdleProcesses:
    """This class holds the paused processes of one run at a time.

    When they are over the budget, those that have waited longest are killed.
    """

    def __init__(self) -> None:
        self.workers = 1
        """This many workers share the host's budget."""
        self._run_id = ""
        self._waiting: list[_IdleProcess] = []

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def take(self, run_id: str, version: str, built: BuiltBot) -> BotProcess | None:
        """Remove and return a living process of this version and this build, or return None if there is none.

        A process of this version that has died or has another build is closed along the way.
        """
        self._switch_to_run(run_id)
        for position in reversed(range(len(self._waiting))):
            if self._waiting[position].version == version:
                idle = self._waiting.pop(position)
                if idle.built == built and _is_alive(idle.process):
                    idle.process.channel.transport.leave_idle()
                    return idle.process
                idle.process.close()
        return None

    def keep(self, run_id: str, version: str, built: BuiltBot, process: BotProcess) -> None:
        """Take ownership of a process, to keep it for its next table. It may be killed at once if it does not fit."""
        self._switch_to_run(run_id)
        footprint = _make_idle(process)
        if not footprint:
            process.close()
            return
        self._waiting.append(_IdleProcess(version, built, process, footprint))
        memory = sum(idle.footprint.memory for idle in self._waiting)
        tasks = sum(idle.footprint.tasks for idle in self._waiting)
        allowed = idle_budget(self.workers, memory)
        max_count = _max_idle_processes(confined=built.command.isolation is not None)
        while self._waiting and (memory > allowed.memory or tasks > allowed.tasks or len(self._waiting) > max_count):
            # If the new process alone is over the budget, killing the older ones would not make it fit.
            never_fits = footprint.memory > allowed.memory or footprint.tasks > allowed.tasks
            if never_fits and self._waiting[-1].process is process:
                evicted = self._waiting.pop()
            else:
                evicted = self._waiting.pop(0)
            memory -= evicted.footprint.memory
            tasks -= evicted.footprint.tasks
            evicted.process.close()

    def clear(self) -> None:
        while self._waiting:
            self._waiting.pop().process.close()

    def _switch_to_run(self, run_id: str) -> None:
        if run_id != self._run_id:
            self.clear()
            self._run_id = run_id


IDLE_PROCESSES = IdleProcesses()


def _make_idle(process: BotProcess) -> Footprint | None:
    """Prepare a process to wait and return its footprint. Return None if it has played too much or passed a cap."""
    with suppress(OverAllowanceError):
        if process.games_started < MAX_GAMES_PER_PROCESS:
            return process.channel.transport.enter_idle()
    return None


def _is_alive(process: BotProcess) -> bool:
    """Return whether a paused process is still alive. A bot is not blamed if it was killed while it waited."""
    try:
        return process.channel.transport.exit_status() is None
    except HostError:
        return False


def _max_idle_processes(confined: bool) -> int:
    """Return how many idle processes the limit on open files allows.

    That limit is raised only when bots run in the sandbox, because unconfined bots would inherit it.
    """
    open_file_limit = max_open_files(_WANTED_OPEN_FILE_LIMIT, may_raise=confined)
    return (open_file_limit - _RESERVED_OPEN_FILES) // _OPEN_FILES_PER_PROCESS


def idle_budget(workers: int, held_bytes: int) -> Footprint:
    """Return what the host can spare for the idle processes of one worker, which now hold `held_bytes` bytes."""
    memory = configured_memory_budget()
    if memory is None:
        total, free = capacity.total_and_free_memory()
        memory = min(total // _HOST_LIMIT_DIVISOR, (free + held_bytes * workers) // _FREE_MEMORY_DIVISOR)
    # If idle processes used up the host's tasks, another bot could not start a thread and would be blamed for it.
    return Footprint(memory // workers, capacity.max_tasks() // _HOST_LIMIT_DIVISOR // workers)


def configured_memory_budget() -> int | None:
    """Return the bytes that ARENA_REUSE_MEMORY allows, or None if it is not set. Raise InputError if it is invalid."""
    text = os.environ.get(MEMORY_BUDGET_VARIABLE, "").strip()
    return units.read_megabytes(argument_node(text, MEMORY_BUDGET_VARIABLE)) * MB if text else None
