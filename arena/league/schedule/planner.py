"""Plan the tables that a league still needs, given those that it has played."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb

import numpy as np

from arena.common.errors import InputError
from arena.league.schedule.design import balanced_groups
from arena.league.schedule.tables import Table, max_rotations, number_tables, split_rotations

Group = tuple[str, ...]
Rotations = Counter[Group]

MAX_GAMES = 5_000_000

_TOKEN_ROTATIONS = 2
"""Against staff bots that give no points, a student's bot plays only this many rotations. These are *token games*."""
MAX_GAMES_WITHOUT_TOKEN = 8
"""If a student has no more than this many games for each staff bot, token games would save too little time."""

# Longer tables start fewer processes, but balance the pairs less finely. So tables are kept short enough for each
# pair to meet at about this many of them.
_MIN_TABLES_PER_PAIR = 8


def plan_tables(
    bots: Sequence[str],
    sizes: Sequence[int],
    games_per_bot: int,
    played: Sequence[Table] = (),
    first_game: int = 1,
    staff: Sequence[str] | None = None,
    without_points: Collection[str] = (),
) -> list[Table]:
    """Return the tables to add for a round robin of `bots` or, with `staff`, for a gauntlet against the staff.

    `without_points` names the staff bots whose games decide no grade.
    """
    games = sum(len(bots) * games_per_bot // (1 if staff else seats) for seats in sizes)
    if games > MAX_GAMES:
        raise InputError(f"That makes {games:,} games, and the limit is {MAX_GAMES:,}. Lower games_per_bot.")
    groups = []
    for seats in sizes:
        played_rotations: Rotations = Counter()
        for table in played:
            if len(table.bots) == seats:
                played_rotations[tuple(sorted(table.bots))] += table.rotations
        min_rotations = -(-games_per_bot // seats)
        if staff and without_points:
            staff_groups = _even_staff_groups(sorted(staff), seats, min_rotations, Counter())
            needed = _plan_graded_gauntlet(sorted(bots), staff_groups, without_points, played_rotations)
        elif staff:
            needed = _plan_gauntlet(sorted(bots), sorted(staff), seats, min_rotations, played_rotations)
        else:
            needed = _plan_round_robin(sorted(bots), seats, min_rotations, played_rotations)
        for group, total in needed.items():
            groups += [(group, rotations) for rotations in split_rotations(total, seats)]
    return list(number_tables(groups, first_game))


def cap_at_even_share(played: Sequence[Table], games_per_bot: int, opponents: int) -> list[Table]:
    """Return one two-seat table for each pair that has played, with its rotations capped at an even share.

    If a plan is made from these, the other pairs need not catch up with a pair that played more than its share.
    """
    rotations: Rotations = Counter()
    for table in played:
        rotations[tuple(sorted(table.bots))] += table.rotations
    share = -(-games_per_bot // (2 * max(1, opponents)))
    return [Table(0, pair, min(number, share)) for pair, number in rotations.items()]


def _plan_round_robin(bots: list[str], size: int, min_rotations: int, played_rotations: Rotations) -> Rotations:
    """Return the rotations to add to each group, so that every bot has played the same number.

    That number is `min_rotations`, or the next number at which the groups balance.
    """
    rotations_by_bot = Counter[str]()
    for group, rotations in played_rotations.items():
        for bot in group:
            rotations_by_bot[bot] += rotations
    target = _lowest_balanced_count([rotations_by_bot[bot] for bot in bots], size, min_rotations)
    if all(rotations_by_bot[bot] == target for bot in bots):
        return Counter()
    groups_per_bot = comb(len(bots) - 1, size - 1)
    repeats = -(-target // groups_per_bot)
    if groups_per_bot <= target and max(played_rotations.values(), default=0) <= repeats:
        return Counter(dict.fromkeys(combinations(bots, size), repeats)) - played_rotations
    rotations_per_table = 1
    if not played_rotations:
        rotations_per_table = max(
            1, min(max_rotations(size), min_rotations * (size - 1) // (_MIN_TABLES_PER_PAIR * (len(bots) - 1)))
        )
        target = _lowest_balanced_count([0] * len(bots), size, -(-min_rotations // rotations_per_table))
    index = {bot: number for number, bot in enumerate(bots)}
    meetings = np.zeros((len(bots), len(bots)), dtype=np.int64)
    for group, rotations in played_rotations.items():
        members = np.array([index[bot] for bot in group])
        meetings[members[:, None], members] += rotations
    np.fill_diagonal(meetings, 0)
    needed: Rotations = Counter()
    for numbers in balanced_groups([target - rotations_by_bot[bot] for bot in bots], size, meetings):
        needed[tuple(bots[number] for number in numbers)] += rotations_per_table
    return needed


def _lowest_balanced_count(rotations_by_bot: list[int], size: int, min_rotations: int) -> int:
    """Return the lowest count, from `min_rotations` up, that every bot can reach in whole groups of distinct bots."""
    target = max(min_rotations, *rotations_by_bot)
    total, fewest = sum(rotations_by_bot), min(rotations_by_bot)
    while True:
        groups, spare_seats = divmod(target * len(rotations_by_bot) - total, size)
        if spare_seats == 0 and target - fewest <= groups:
            return target
        target += 1


def _plan_gauntlet(
    students: list[str], staff: list[str], seats: int, min_rotations: int, played_rotations: Rotations
) -> Rotations:
    """Return the rotations to add, so that every student meets the same groups of staff bots equally often."""
    most_played: Rotations = Counter()
    for group, rotations in played_rotations.items():
        opponents = tuple(bot for bot in group if bot in staff)
        if len(opponents) == seats - 1:
            most_played[opponents] = max(most_played[opponents], rotations)
    staff_groups = _even_staff_groups(staff, seats, min_rotations, most_played)
    targets: Rotations = Counter()
    for student in students:
        for opponents, rotations in staff_groups.items():
            targets[tuple(sorted((student, *opponents)))] = rotations
    return targets - played_rotations


def _even_staff_groups(staff: list[str], seats: int, min_rotations: int, played: Rotations) -> Rotations:
    """Return one student's total rotations against each group of staff bots, so that each bot plays equally often."""
    rotations_per_staff_bot = -(-min_rotations * (seats - 1) // len(staff))
    return played + _plan_round_robin(staff, seats - 1, rotations_per_staff_bot, played)


def _plan_graded_gauntlet(
    students: list[str], even_groups: Rotations, without_points: Collection[str], played_rotations: Rotations
) -> Rotations:
    """Return the rotations to add. Groups of staff that give no points get token games, and the others get the rest.

    Rotations that a student has already played against such a group still count, so no finished student plays more.
    """
    token_groups = [group for group in even_groups if set(group).issubset(without_points)]
    graded_groups = [group for group in even_groups if group not in token_groups]
    targets: Rotations = Counter()
    for student in students:
        spare = 0
        for group in token_groups:
            table = tuple(sorted((student, *group)))
            targets[table] = min(even_groups[group], max(_TOKEN_ROTATIONS, played_rotations[table]))
            spare += even_groups[group] - targets[table]
        for group in graded_groups:
            targets[tuple(sorted((student, *group)))] = even_groups[group] + -(-spare // len(graded_groups))
    return targets - played_rotations
