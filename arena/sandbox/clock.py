"""Measure the time that a bot's turn costs, fairly.

A bot is charged for computing, for sleeping and for the referee's work on its output. It is never charged for waiting
on a busy or suspended host. While a bot thinks, the referee takes *samples* of its CPU time and of whether it is
asleep. docs/reference/sandbox.md gives the rules and their precision.
"""

import sys
import time
from math import inf
from random import uniform
from typing import Protocol

from arena.common.errors import HostError
from arena.sandbox.transport import Transport, Usage

_MAX_SAMPLE_INTERVAL_SECONDS = 0.02
_MAX_QUICK_TURN_SECONDS = 0.005
_MIN_SAMPLES_PER_LIMIT = 10
# A host that gives a bot less than this share of a CPU counts as failing, and not only as busy.
_MIN_CPU_SHARE = 0.01
_BUSY_HOST_GRACE_SECONDS = 60.0


class Clock(Protocol):
    """A clock tells the time and the referee's own CPU time, in seconds."""

    resumed_at: float
    """This process last continued at this time, after it had been suspended."""

    def now(self) -> float: ...

    def own_cpu(self) -> float:
        """Return the CPU seconds that the calling thread has used."""


class _SystemClock:
    resumed_at = -inf
    now = staticmethod(time.perf_counter)

    if sys.platform == "win32":

        def own_cpu(self) -> float:
            return 0.0  # Windows counts it in steps of 16 ms, and a bot would be charged a whole step.

    else:
        own_cpu = staticmethod(time.thread_time)


SYSTEM_CLOCK: Clock = _SystemClock()


class TimeUp(Exception):
    """This exception signals that a bot or a build has used all of its time."""


class TimeLimit:
    """A time limit also decides how often a bot is sampled. All values are in seconds."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.sample_interval = max(0.001, min(_MAX_SAMPLE_INTERVAL_SECONDS, limit / _MIN_SAMPLES_PER_LIMIT))
        """The referee waits at most this long between two samples."""
        self.quick_turn = min(self.sample_interval, _MAX_QUICK_TURN_SECONDS)
        """A turn that ends this soon is clearly in time. It is charged the elapsed time, and no sample is taken."""
        self.cpu_slack = self.quick_turn / 20
        """This much CPU time may go unread before a turn, in the bot's favour. Reading it each time would be slow."""


class Stopwatch:
    """A stopwatch measures one turn.

    `sample` and `stop` raise TimeUp if the time is used up, and OverAllowanceError if another cap is passed.
    """

    def __init__(
        self,
        clock: Clock,
        transport: Transport,
        time_limit: TimeLimit,
        started: float,
        cpu_before: float,
        bank: float = 0.0,
    ) -> None:
        """Start measuring a turn whose request has already been sent.

        `started` and `cpu_before` are the clock's time and the bot's CPU time when it was sent. `bank` is the extra
        time that the bot may use beyond the limit.
        """
        self._clock, self._transport, self._time_limit = clock, transport, time_limit
        self._allowed = time_limit.limit + bank
        self._started = self._last_sample_at = self._sample_began_at = started
        self._next_sample_at = started + time_limit.quick_turn
        self._cpu_before = cpu_before
        self._own_cpu = clock.own_cpu()
        self._bot_cpu = self._slept = self._referee_cpu = 0.0
        self._observed_idle = self._elapsed = 0.0
        self._was_asleep = False

    def seconds_until_next_sample(self) -> float:
        return max(0.0, self._next_sample_at - self._clock.now())

    def sample(self) -> None:
        """Charge the bot for the time since the last sample. Call this while the bot has not replied."""
        previous_sample_began_at = self._sample_began_at
        usage, idle, new_cpu = self._charge_cpu()
        asleep = not (usage.awake or usage.has_output)
        # The bot may have waited for the CPU during part of a long gap, unless it was asleep the whole time.
        slept_throughout = asleep and self._was_asleep and not new_cpu
        capped_idle = min(idle, 1.5 * self._time_limit.sample_interval + 0.002)
        if slept_throughout and not self._transport.unsent:
            self._slept += idle
        elif asleep or usage.hides_cpu:
            self._slept += capped_idle
        self._was_asleep = asleep
        if usage.has_output:
            self._check_not_suspended(previous_sample_began_at)
        if self._charged() >= self._allowed:
            raise TimeUp
        self._observed_idle += capped_idle
        if self._observed_idle > _BUSY_HOST_GRACE_SECONDS + self._allowed / _MIN_CPU_SHARE:
            raise HostError("This host is too busy to give a bot its time. Close other programs or lower --workers.")
        # The interval is random. A bot that could predict the samples could be awake for only those moments.
        wait = min(self._time_limit.sample_interval * uniform(0.5, 1.0), self._allowed - self._charged())
        self._next_sample_at = self._last_sample_at + wait

    def stop(self) -> float:
        """Return the seconds that the turn cost. Call this once the bot has replied and is paused."""
        previous_sample_began_at = self._sample_began_at
        planned_wait = self._next_sample_at - self._last_sample_at
        usage, idle, _ = self._charge_cpu()
        self._check_not_suspended(previous_sample_began_at)
        if self._charged() > self._allowed:
            raise TimeUp
        # No sample shows when the bot woke up. So its last sleep is an estimate, which never makes a reply late.
        estimated_sleep = min(idle, planned_wait) if self._was_asleep or usage.hides_cpu else 0.0
        min_charge = min(self._last_sample_at - self._started, self._time_limit.quick_turn)
        return min(self._allowed, max(min_charge, self._charged() + estimated_sleep))

    def _charged(self) -> float:
        """Return the seconds charged so far, which are never more than the elapsed time.

        CPU time that the kernel counts in steps can show up late, when it has already been charged as sleep.
        """
        return min(self._bot_cpu + self._slept + self._referee_cpu, self._elapsed)

    def _charge_cpu(self) -> tuple[Usage, float, float]:
        """Charge the CPU time that the bot and the referee have used since the last sample.

        Return the bot's usage, the seconds in which neither of them used the CPU, and the bot's new CPU seconds.
        """
        clock = self._clock
        self._sample_began_at = clock.now()
        interval = self._sample_began_at - self._last_sample_at
        own_cpu = clock.own_cpu()
        new_referee_cpu = own_cpu - self._own_cpu
        usage = self._transport.inspect()
        self._own_cpu = clock.own_cpu()
        now = clock.now()
        self._last_sample_at = now - (self._own_cpu - own_cpu)  # The bot is not charged for the sampling itself.
        # A bot has one core, so its CPU time cannot exceed the elapsed time. The reading can, because the CPU time of
        # children that have exited is counted in steps.
        self._elapsed = now - self._started
        total_cpu = min(usage.cpu_seconds - self._cpu_before, self._elapsed)
        new_cpu = max(0.0, total_cpu - self._bot_cpu)
        self._bot_cpu += new_cpu
        self._referee_cpu += new_referee_cpu
        return usage, max(0.0, interval - new_cpu - new_referee_cpu), new_cpu

    def _check_not_suspended(self, since: float) -> None:
        """Raise HostError if the bot is over its limit and the referee was suspended after the time `since`.

        A bot keeps running while the referee is suspended, so it may have used some of its CPU time after its reply.
        The suspension may have come in the middle of the previous sample, so `since` is when that sample began.
        """
        if self._clock.resumed_at >= since and self._charged() > self._time_limit.limit:
            raise HostError("arena was suspended while a bot was thinking, and cannot tell its time. Run it again.")
