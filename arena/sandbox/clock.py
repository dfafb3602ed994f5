"""Fair time. A bot pays for computing, for sleeping and for the referee's work on its output, and never for waiting
on a busy or suspended host. docs/reference/sandbox.md gives the rules and their precision.
"""

import sys
import time
from math import inf
from random import uniform
from typing import Protocol

from arena.common.errors import HostError
from arena.sandbox.transport import Transport, Usage

_LONGEST_TICK = 0.02
_LONGEST_QUICK_TURN = 0.005
_TICKS_AT_LEAST = 10
# A host that gives a bot less than this share of a CPU is failing, not merely busy.
_LEAST_SHARE = 0.01
_PATIENCE = 60.0


class Clock(Protocol):
    resumed: float
    """When this process last went on after being suspended."""

    def now(self) -> float: ...

    def own_cpu(self) -> float:
        """The CPU seconds that the calling thread has used."""


class _SystemClock:
    resumed = -inf
    now = staticmethod(time.perf_counter)

    if sys.platform == "win32":

        def own_cpu(self) -> float:
            return 0.0  # Windows counts it in steps of 16 ms, and a bot would be charged a whole one.

    else:
        own_cpu = staticmethod(time.thread_time)


SYSTEM_CLOCK: Clock = _SystemClock()


class TimeUp(Exception):
    pass


class Pace:
    """A time limit, and how closely a bot is watched under it. All in seconds."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.tick = max(0.001, min(_LONGEST_TICK, limit / _TICKS_AT_LEAST))
        """The longest wait between two looks."""
        self.quick = min(self.tick, _LONGEST_QUICK_TURN)
        """A turn that ends this soon is plainly in time, and costs what has passed with no look at all."""
        self.slack = self.quick / 20
        """How much CPU time may go unread before a turn, in the bot's favour. Reading it each time would be slow."""


class Stopwatch:
    """Times one turn. `look` and `stop` raise TimeUp or OverAllowance."""

    def __init__(
        self, clock: Clock, transport: Transport, pace: Pace, started: float, cpu_before: float, bank: float = 0.0
    ) -> None:
        """`started` and `cpu_before` are the clock's and the transport's readings when the question was sent."""
        self._clock, self._transport, self._pace = clock, transport, pace
        self._allowed = pace.limit + bank
        self._started = self._last_look = started
        self._next_look = started + pace.quick
        self._cpu_before = cpu_before
        self._own_cpu = clock.own_cpu()
        self._computed = self._slept = self._referees_work = 0.0
        self._watched = self._passed = 0.0
        self._was_asleep = False

    def until_next_look(self) -> float:
        return max(0.0, self._next_look - self._clock.now())

    def look(self) -> None:
        """Charge for the time since the last look, while the bot has not replied."""
        since = self._last_look
        usage, idle, computed = self._measure()
        asleep = not (usage.awake or usage.has_output)
        # It may have waited for the CPU in part of a long gap, unless it has lain asleep throughout.
        certain = asleep and self._was_asleep and not computed
        believable = min(idle, 1.5 * self._pace.tick + 0.002)
        if certain and not self._transport.unsent:
            self._slept += idle
        elif asleep or usage.hides_cpu:
            self._slept += believable
        self._was_asleep = asleep
        if usage.has_output:
            self._require_witness(since)
        if self._spent() >= self._allowed:
            raise TimeUp
        self._watched += believable
        if self._watched > _PATIENCE + self._allowed / _LEAST_SHARE:
            raise HostError("This host is too busy to give a bot its time. Close other programs or lower --workers.")
        # At moments that a bot cannot foresee, or it could be awake for just those.
        wait = min(self._pace.tick * uniform(0.5, 1.0), self._allowed - self._spent())
        self._next_look = self._last_look + wait

    def stop(self) -> float:
        """What the turn cost, once the bot has replied and is paused."""
        since, planned = self._last_look, self._next_look - self._last_look
        usage, idle, _ = self._measure()
        self._require_witness(since)
        if self._spent() > self._allowed:
            raise TimeUp
        # Nobody saw when it woke, so this last sleep is presumed, and never makes a reply late.
        presumed = min(idle, planned) if self._was_asleep or usage.hides_cpu else 0.0
        at_least = min(self._last_look - self._started, self._pace.quick)
        return min(self._allowed, max(at_least, self._spent() + presumed))

    def _spent(self) -> float:
        """Never more than has passed: CPU time that is counted in steps may come after the sleep that hid it."""
        return min(self._computed + self._slept + self._referees_work, self._passed)

    def _measure(self) -> tuple[Usage, float, float]:
        """Charge for CPU time. Returns the seconds since the last look that went by without any, and the bot's."""
        clock = self._clock
        passed, own_cpu = clock.now() - self._last_look, clock.own_cpu()
        work = own_cpu - self._own_cpu
        usage = self._transport.inspect()
        self._own_cpu, now = clock.own_cpu(), clock.now()
        self._last_look = now - (self._own_cpu - own_cpu)  # The look itself is not the bot's doing.
        # A bot has one core. The CPU time of ended children is counted in steps, which may overshoot.
        self._passed = now - self._started
        total = min(usage.cpu_seconds - self._cpu_before, self._passed)
        computed = max(0.0, total - self._computed)
        self._computed += computed
        self._referees_work += work
        return usage, max(0.0, passed - computed - work), computed

    def _require_witness(self, since: float) -> None:
        """A bot runs on while the referee is suspended, so some of its CPU time may have come after its reply."""
        if self._clock.resumed >= since and self._spent() > self._pace.limit:
            raise HostError("arena was suspended while a bot was thinking, and cannot tell its time. Run it again.")
