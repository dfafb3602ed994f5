"""The processes that wait in this worker, paused, for their bot's next table."""

import os
from contextlib import suppress
from typing import NamedTuple

from arena.common.document.nodes import argument
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system import capacity
from arena.common.system.capacity import most_open_files
from arena.league import units
from arena.referee.process import BotProcess
from arena.sandbox.transport import Footprint, OverAllowance
from arena.submissions.building.build import Built

MOST_GAMES = 1000
"""A process that has played so many is not kept, so that a replay never has to feed it much more."""

_FILES_EACH = 6
_OTHER_FILES = 256
_FILES_WANTED = 8192

VARIABLE = "ARENA_REUSE_MEMORY"

_SHARE_OF_A_LIMIT = 4
_SHARE_OF_THE_FREE = 2


class _Waiting(NamedTuple):
    version: str
    built: Built
    process: BotProcess
    footprint: Footprint


class WaitingRoom:
    """It serves one run at a time. When it is over its budget, those that have waited longest are ended."""

    def __init__(self) -> None:
        self.workers = 1
        """How many share this host's budget."""
        self._run = ""
        self._waiting: list[_Waiting] = []

    @property
    def is_empty(self) -> bool:
        return not self._waiting

    def take(self, run: str, version: str, built: Built) -> BotProcess | None:
        self._serve(run)
        for position in reversed(range(len(self._waiting))):
            if self._waiting[position].version == version:
                waiting = self._waiting.pop(position)
                if waiting.built == built and _is_alive(waiting.process):
                    waiting.process.channel.transport.take_up()
                    return waiting.process
                waiting.process.close()
        return None

    def keep(self, run: str, version: str, built: Built, process: BotProcess) -> None:
        """It is the room's from now on, which may end it at once."""
        self._serve(run)
        if not (footprint := _set_aside(process)):
            process.close()
            return
        self._waiting.append(_Waiting(version, built, process, footprint))
        memory = sum(waiting.footprint.memory for waiting in self._waiting)
        tasks = sum(waiting.footprint.tasks for waiting in self._waiting)
        allowed, places = budget(self.workers, memory), _places(confined=built.command.isolation is not None)
        while self._waiting and (memory > allowed.memory or tasks > allowed.tasks or len(self._waiting) > places):
            too_big_for_all = footprint.memory > allowed.memory or footprint.tasks > allowed.tasks
            ended = self._waiting.pop(-1 if too_big_for_all and self._waiting[-1].process is process else 0)
            memory, tasks = memory - ended.footprint.memory, tasks - ended.footprint.tasks
            ended.process.close()

    def clear(self) -> None:
        while self._waiting:
            self._waiting.pop().process.close()

    def _serve(self, run: str) -> None:
        if run != self._run:
            self.clear()
            self._run = run


ROOM = WaitingRoom()


def _set_aside(process: BotProcess) -> Footprint | None:
    with suppress(OverAllowance):
        if process.games < MOST_GAMES:
            return process.channel.transport.set_aside()
    return None


def _is_alive(process: BotProcess) -> bool:
    """A bot is not to blame for what ended it while it waited."""
    try:
        return process.channel.transport.exit_status() is None
    except HostError:
        return False


def _places(confined: bool) -> int:
    """As the limit on open files allows. That is raised only for the sandbox: other bots would inherit it."""
    return (most_open_files(_FILES_WANTED, may_raise=confined) - _OTHER_FILES) // _FILES_EACH


def budget(workers: int, held: int) -> Footprint:
    """Return what the host can spare for the idle processes of one worker, which now hold `held` bytes."""
    memory = stated_memory()
    if memory is None:
        total, free = capacity.memory()
        memory = min(total // _SHARE_OF_A_LIMIT, (free + held * workers) // _SHARE_OF_THE_FREE)
    # Were the tasks used up, some other bot could not start a thread, and would be blamed for it.
    return Footprint(memory // workers, capacity.most_tasks() // _SHARE_OF_A_LIMIT // workers)


def stated_memory() -> int | None:
    """Raises InputError."""
    text = os.environ.get(VARIABLE, "").strip()
    return units.megabytes(argument(text, VARIABLE)) * MB if text else None
