"""Plans the tables that a league still needs, given those that it has played."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from arena.common.errors import InputError
from arena.league.schedule.design import balanced_groups
from arena.league.schedule.tables import Table, most_rotations, number_tables, split_rotations

Group = tuple[str, ...]
Rotations = Counter[Group]

MAX_GAMES = 5_000_000

# Longer tables start fewer processes, but make pairs meet in coarser steps. They must leave this many steps.
_STEPS_A_PAIR = 8


def plan_tables(
    bots: Sequence[str],
    sizes: Sequence[int],
    games_per_bot: int,
    played: Sequence[Table] = (),
    first_game: int = 1,
    staff: Sequence[str] | None = None,
) -> list[Table]:
    """A round robin between `bots` or, given `staff`, a gauntlet of each of them against the staff."""
    games = sum(len(bots) * games_per_bot // (1 if staff else seats) for seats in sizes)
    if games > MAX_GAMES:
        raise InputError(f"That makes {games:,} games, and the limit is {MAX_GAMES:,}. Lower games_per_bot.")
    groups = []
    for seats in sizes:
        done: Rotations = Counter()
        for table in played:
            if len(table.bots) == seats:
                done[tuple(sorted(table.bots))] += table.rotations
        wanted = -(-games_per_bot // seats)
        if staff:
            needed = _gauntlet(sorted(bots), sorted(staff), seats, wanted, done)
        else:
            needed = _round_robin(sorted(bots), seats, wanted, done)
        groups += [(group, part) for group, total in needed.items() for part in split_rotations(total, seats)]
    return list(number_tables(groups, first_game))


def even_part(played: Sequence[Table], games_per_bot: int, opponents: int) -> list[Table]:
    """At two seats: each pair's games up to its even share. What some played beyond that, the rest need not match."""
    rotations: Rotations = Counter()
    for table in played:
        rotations[tuple(sorted(table.bots))] += table.rotations
    share = -(-games_per_bot // (2 * max(1, opponents)))
    return [Table(0, pair, min(number, share)) for pair, number in rotations.items()]


def _round_robin(bots: list[str], size: int, wanted: int, done: Rotations) -> Rotations:
    """Rotations to add, so that every bot has played the same number: `wanted`, or the next that balances."""
    had = Counter[str]()
    for group, rotations in done.items():
        for bot in group:
            had[bot] += rotations
    target = _reachable([had[bot] for bot in bots], size, wanted)
    if all(had[bot] == target for bot in bots):
        return Counter()
    groups_a_bot = comb(len(bots) - 1, size - 1)
    repeats = -(-target // groups_a_bot)
    if groups_a_bot <= target and max(done.values(), default=0) <= repeats:
        return Counter(dict.fromkeys(combinations(bots, size), repeats)) - done
    length = 1
    if not done:
        length = max(1, min(most_rotations(size), wanted * (size - 1) // (_STEPS_A_PAIR * (len(bots) - 1))))
        target = _reachable([0] * len(bots), size, -(-wanted // length))
    index = {bot: number for number, bot in enumerate(bots)}
    met = np.zeros((len(bots), len(bots)), dtype=np.int64)
    for group, rotations in done.items():
        members = np.array([index[bot] for bot in group])
        met[members[:, None], members] += rotations
    np.fill_diagonal(met, 0)
    needed: Rotations = Counter()
    for numbers in balanced_groups([target - had[bot] for bot in bots], size, met):
        needed[tuple(bots[number] for number in numbers)] += length
    return needed


def _reachable(had: list[int], size: int, wanted: int) -> int:
    """The lowest count, from `wanted` up, to which whole groups of distinct bots can bring everyone."""
    target, total, least = max(wanted, *had), sum(had), min(had)
    while (seats := target * len(had) - total) % size or target - least > seats // size:
        target += 1
    return target


def _gauntlet(students: list[str], staff: list[str], seats: int, wanted: int, done: Rotations) -> Rotations:
    """Every student meets the same groups of staff, each as often."""
    furthest: Rotations = Counter()
    for group, rotations in done.items():
        panel = tuple(bot for bot in group if bot in staff)
        if len(panel) == seats - 1:
            furthest[panel] = max(furthest[panel], rotations)
    panels = furthest + _round_robin(staff, seats - 1, -(-wanted * (seats - 1) // len(staff)), furthest)
    return Counter({tuple(sorted((student, *panel))): n for student in students for panel, n in panels.items()}) - done
