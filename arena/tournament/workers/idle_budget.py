"""How much a host can spare for processes that wait between tables."""

import os

from arena.common.document.nodes import argument
from arena.common.limits import MB
from arena.common.system import capacity
from arena.league import units
from arena.sandbox.transport import Footprint

VARIABLE = "ARENA_REUSE_MEMORY"

_SHARE_OF_A_LIMIT = 4
_SHARE_OF_THE_FREE = 2


def budget(workers: int, held: int) -> Footprint:
    """For one of so many workers, whose waiting processes now hold that many bytes."""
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
