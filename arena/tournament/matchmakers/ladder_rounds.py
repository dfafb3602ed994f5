"""Plan a ladder's rounds. Games go where they narrow the unsettled gaps most, for each second that they cost.

A *pairing* is two versions at one table size. The scores weigh every pairing the same, however many games it has, so
the plan decides only how precise they are.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

import numpy as np

from arena.league.schedule.covering import choose_next_seat, covering_tables
from arena.league.schedule.tables import Table, number_tables
from arena.results.ratings.even_scores import PAIR_PRIOR_SD
from arena.results.ratings.outcomes import Floats
from arena.results.ratings.settlement import Settlement, count_shared_games

_NARROWING_PER_ROUND = 1.25
"""A round is planned to divide the variance of some unsettled gap by this. Longer rounds would play on for too long."""
_MIN_GAMES_PER_ROUND = 48
"""A round takes at least as long as this many games between two of the quickest versions."""
_MAX_TABLES_PER_SIZE = 1000
"""A round has no more tables than this at each size, so that a large field does not plan every pair at once."""
_MAX_EVEN_SHARES = 3
"""No pairing gets more than this many times its even share of the cap."""
_BISECTION_STEPS = 14


def plan_round(
    versions: Sequence[str],
    settlement: Settlement,
    first_game: int,
    seconds_per_game: Floats,
    under_way: Collection[Table] = (),
    latest_first: Sequence[str] = (),
) -> list[Table]:
    """Return the tables of the next round. It begins with a short table for each of `latest_first` that has no game.

    `seconds_per_game` is the time that each version takes. The tables that are `under_way` count as if already played.
    """
    sizes = list(settlement.shared_games)
    expected = count_shared_games(versions, sizes, under_way)
    games = {seats: settlement.shared_games[seats] + expected[seats] for seats in sizes}
    tables = _first_tables(latest_first, versions, games[min(sizes)], min(sizes), seconds_per_game, first_game)
    games[min(sizes)] += count_shared_games(versions, sizes[:1], tables)[min(sizes)]
    groups = []
    for seats, needed in _Allocation(settlement, games, seconds_per_game).next_games().items():
        covering = covering_tables(needed, games[seats], seats, first_game + seats, seconds_per_game)
        for members, rotations in islice(covering, _MAX_TABLES_PER_SIZE):
            groups.append((tuple(versions[member] for member in members), rotations))
    return [*tables, *number_tables(groups, tables[-1].game_ids.stop if tables else first_game)]


def even_tables(
    games_per_bot: float, versions: Sequence[str], played: Mapping[int, Floats], first_game: int
) -> list[Table]:
    """Return the tables that give each version this many games at each size, spread evenly over all its opponents.

    `played` holds the games of each pairing, as `count_shared_games` returns them.
    """
    groups = []
    no_time = np.full(len(versions), 1e-9)
    for seats, games in played.items():
        needed = np.ceil(games_per_bot * (seats - 1) / (len(versions) - 1)) - games
        for members, rotations in covering_tables(needed, games, seats, first_game + seats, no_time):
            groups.append((tuple(versions[member] for member in members), rotations))
    return list(number_tables(groups, first_game))


def _first_tables(
    newcomers: Sequence[str], versions: Sequence[str], games: Floats, seats: int, seconds: Floats, first_game: int
) -> list[Table]:
    """Return one rotation for each newcomer that has no game yet, against quick opponents."""
    index = {version: number for number, version in enumerate(versions)}
    has_no_game = (games.diagonal() == 0).astype(float)
    rng = np.random.RandomState(first_game % 2**32)
    tables: list[Table] = []
    for newcomer in newcomers:
        members = [index[newcomer]]
        if not has_no_game[members[0]]:
            continue
        while len(members) < seats:
            members.append(choose_next_seat(members, has_no_game - seconds / seconds.min(), games, seconds, rng))
        has_no_game[members] = 0
        tables.append(Table(first_game + seats * len(tables), tuple(versions[bot] for bot in sorted(members)), 1))
    return tables


class _Allocation:
    """This is Neyman allocation with costs: a pairing's games grow as the square root of its worth per second.

    One factor, the *level*, scales the games of all pairings. Each round raises it. A pairing that has fewer games than
    the level gives it is brought up to that number, so a newcomer's pairings come first.
    """

    def __init__(self, settlement: Settlement, games: Mapping[int, Floats], seconds_per_game: Floats) -> None:
        self._settlement = settlement
        self._games = games
        gap_variances = settlement.gap_variances(games)
        self._is_open = settlement.unsettled & (gap_variances > settlement.gap_variances_at_cap)
        self._variances_before = gap_variances[self._is_open]
        # Halving a narrow gap is worth as much as halving a wide one.
        gap_weights = self._is_open / gap_variances
        version_weights = gap_weights.sum(axis=1)
        self._min_seconds = _MIN_GAMES_PER_ROUND * 2 * seconds_per_game.min()
        self._seconds, self._games_per_level, self._known, self._room = {}, {}, {}, {}
        for seats, variances in settlement.pairing_variances.items():
            if seats == 2:
                weights = version_weights[:, None] + version_weights + 2 * gap_weights
            else:  # A larger table mixes its opponents' effects, which only an even spread of opponents separates.
                weights = np.maximum.outer(version_weights, version_weights)
            np.fill_diagonal(weights, 0)
            other_seats = np.sort(seconds_per_game)[: seats - 2].sum()
            # A game at a large table serves a version's pairings with all the other players.
            self._seconds[seats] = (seconds_per_game[:, None] + seconds_per_game + other_seats) / (seats - 1)
            self._games_per_level[seats] = np.sqrt(weights * variances / self._seconds[seats])
            self._known[seats] = games[seats] + variances / PAIR_PRIOR_SD**2  # The prior is worth some games.
            max_games = min(settlement.cap, _MAX_EVEN_SHARES * settlement.even_share(seats))
            self._room[seats] = np.ceil((max_games - games[seats]) / seats).clip(0) * seats

    def next_games(self) -> dict[int, Floats]:
        """Return the games to add to each pairing, at the lowest level that makes a full round."""
        if not self._is_open.any():
            return {}
        low, high = np.inf, 0.0
        for seats, games_per_level in self._games_per_level.items():
            useful = games_per_level > 0
            known, room = self._known[seats][useful], self._room[seats][useful]
            low = min(low, (known / games_per_level[useful]).min())
            high = max(high, ((known + room) / games_per_level[useful]).max())
        for _ in range(_BISECTION_STEPS):
            level = np.sqrt(low * high)
            if self._is_full_round(self._games_at(level)):
                high = level
            else:
                low = level
        return self._games_at(high)

    def _games_at(self, level: float) -> dict[int, Floats]:
        """Return the games that each pairing lacks at this level, in whole rotations."""
        return {
            seats: (np.round((level * games_per_level - self._known[seats]) / seats) * seats).clip(0, self._room[seats])
            for seats, games_per_level in self._games_per_level.items()
        }

    def _is_full_round(self, added: Mapping[int, Floats]) -> bool:
        """Return whether these games narrow some gap enough, or take half of the open gaps to the cap."""
        settlement = self._settlement
        after = settlement.gap_variances({seats: self._games[seats] + added[seats] for seats in added})[self._is_open]
        if np.mean(after <= settlement.gap_variances_at_cap[self._is_open]) >= 0.5:
            return True
        seconds = sum((added[seats] * self._seconds[seats]).sum() / 2 for seats in added)
        return bool(seconds >= self._min_seconds and (self._variances_before / after).max() >= _NARROWING_PER_ROUND)
