"""A fair clock: it charges a bot for computing and for sleeping, never for waiting on a busy or suspended host."""

from arena.errors import HostError
from arena.sandbox.usage import Usage

LONGEST_TICK = 0.02
_TICKS_AT_LEAST = 10
# A host that gives a bot less than this share of a CPU is failing, not merely busy.
_LEAST_SHARE = 0.01
_PATIENCE = 60.0


def tick_for(limit: float) -> float:
    """How long to wait, in seconds, between two looks at a bot that is thinking."""
    return max(0.001, min(LONGEST_TICK, limit / _TICKS_AT_LEAST))


class Clock:
    """Times one turn from the first look at it. A turn that ends within one tick needs no clock."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._longest = 1.5 * tick_for(limit) + 0.002
        self._cpu_before: dict[int, float] | None = None
        self._watched = 0.0
        self.charged = 0.0

    def expired_after(self, waited: float, usage: Usage) -> bool:
        """Charge for the time since the last look, of which the referee spent `waited` seconds waiting for the bot."""
        waited = min(waited, self._longest)  # Any more, and the referee itself was held up.
        self._watched += waited
        before, now = self._cpu_before, usage.cpu_seconds
        self._cpu_before = now
        if before is None:
            self.charged += waited
        else:
            computed = sum(seconds - before.get(pid, 0.0) for pid, seconds in now.items())
            # A process that has ended takes its CPU time with it, so a bot whose processes change pays in full.
            only_wanted_cpu = usage.runnable and now.keys() == before.keys()
            self.charged += computed if only_wanted_cpu else max(computed, waited)
        if self.charged < self._limit and self._watched > _PATIENCE + self._limit / _LEAST_SHARE:
            raise HostError("This host is too busy to give a bot its time. Close other programs or lower --workers.")
        return self.charged >= self._limit
