"""Decide which check starts next, and which one must give its slot to another.

Most checks take a second or two, but a build can take minutes or hang. So a check that has run for a while stops
counting against the few that may start at once, and teams take turns for the slots.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena.common.system.capacity import available_cores

SECONDS_OF_A_QUICK_CHECK = 2.0
SECONDS_BEFORE_GIVING_WAY = 10.0
"""No check is interrupted sooner, so an ordinary one always finishes, even on a busy host."""
MAX_CHECKS_PER_TEAM = 2


@dataclass(frozen=True)
class Check:
    job: int
    """This is the job's id. A higher id was requested later."""
    team: int
    started: float | None
    """This is None while the check waits."""
    is_first_try: bool
    teams_last_turn: float
    """This is the time at which any of the team's checks last started."""


@dataclass(frozen=True)
class Slots:
    """These numbers limit how many checks run at once."""

    for_quick_checks: int
    in_all: int

    @classmethod
    def of_this_host(cls) -> "Slots":
        quick = min(max(2, available_cores() // 2), 4)
        return cls(quick, 3 * quick)


def waiting_in_order(checks: Sequence[Check]) -> list[Check]:
    """Return the waiting checks in the order of their turns. Within a team, the newest upload is first."""
    slots_held = _slots_held(checks)
    waiting = [check for check in checks if check.started is None]
    first_requests: dict[int, int] = {}
    for check in waiting:
        first_requests[check.team] = min(check.job, first_requests.get(check.team, check.job))
    return sorted(
        waiting,
        key=lambda check: (
            slots_held[check.team],
            not check.is_first_try,
            check.teams_last_turn,
            first_requests[check.team],
            -check.job,
        ),
    )


def check_to_start(checks: Sequence[Check], slots: Slots, now: float) -> Check | None:
    slots_held = _slots_held(checks)
    quick = sum(check.started is not None and now - check.started < SECONDS_OF_A_QUICK_CHECK for check in checks)
    if quick >= slots.for_quick_checks or slots_held.total() >= slots.in_all:
        return None
    return next((check for check in waiting_in_order(checks) if slots_held[check.team] < MAX_CHECKS_PER_TEAM), None)


def check_to_interrupt(checks: Sequence[Check], slots: Slots, now: float) -> Check | None:
    """Return the check that must stop, so that an upload that has never been tried can start.

    The stopped check waits for a free slot, and then starts again. It can never stop another, so all of them finish.
    """
    slots_held = _slots_held(checks)
    is_full = slots_held.total() >= slots.in_all
    slow = [check for check in checks if check.started is not None and now - check.started > SECONDS_BEFORE_GIVING_WAY]
    for waiting in waiting_in_order(checks):
        team_is_full = slots_held[waiting.team] >= MAX_CHECKS_PER_TEAM
        if not waiting.is_first_try or not (is_full or team_is_full):
            continue
        if own_older := [check for check in slow if check.team == waiting.team and check.job < waiting.job]:
            return min(own_older, key=lambda check: check.job)
        if not team_is_full and (
            rivals := [check for check in slow if slots_held[check.team] > slots_held[waiting.team]]
        ):
            # The check that started last has the least work to lose.
            return max(rivals, key=lambda check: (slots_held[check.team], check.started))
    return None


def _slots_held(checks: Sequence[Check]) -> Counter[int]:
    return Counter(check.team for check in checks if check.started is not None)
