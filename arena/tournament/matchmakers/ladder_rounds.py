"""Plan a ladder's rounds. Games go where they narrow the unsettled gaps most, for each second that they cost.

A *pairing* is two versions at one table size. The scores weigh every pairing the same, however many games it has, so
the plan decides only how precise they are.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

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
_MIN_SHARE_OF_STORED_GAMES = 0.003
"""On a large ladder the shortest round is longer, because planning reads all the stored games."""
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
    min_games: Mapping[str, int] | None = None,
) -> list[Table]:
    """Return the tables of the next round. It begins with short tables for the versions that lack their `min_games`.

    `seconds_per_game` is the time that each version takes. The tables that are `under_way` count as if already played.
    """
    sizes = list(settlement.shared_games)
    expected = count_shared_games(versions, sizes, under_way)
    games = {seats: settlement.shared_games[seats] + expected[seats] for seats in sizes}
    tables = _short_tables(min_games or {}, versions, games, seconds_per_game, first_game)
    games[min(sizes)] += count_shared_games(versions, [min(sizes)], tables)[min(sizes)]
    groups = []
    for seats, needed in _allocate_games(settlement, games, seconds_per_game).items():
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
    negligible_seconds = np.full(len(versions), 1e-9)
    for seats, games in played.items():
        needed = np.ceil(games_per_bot * (seats - 1) / (len(versions) - 1)) - games
        for members, rotations in covering_tables(needed, games, seats, first_game + seats, negligible_seconds):
            groups.append((tuple(versions[member] for member in members), rotations))
    return list(number_tables(groups, first_game))


def _short_tables(
    min_games: Mapping[str, int], versions: Sequence[str], games: Mapping[int, Floats], seconds: Floats, first_game: int
) -> list[Table]:
    """Return tables of one rotation at the smallest size, which give each version its minimum, in that order."""
    seats = min(games)
    index = {version: number for number, version in enumerate(versions)}
    games_by_version = np.sum([shared.diagonal() for shared in games.values()], axis=0)
    rng = np.random.RandomState(first_game % 2**32)
    tables: list[Table] = []
    for version, minimum in min_games.items():
        while games_by_version[index[version]] < minimum:
            members = [index[version]]
            # A quick opponent is best. Among those, one with no game yet is best, because it then needs no other table.
            benefit = (games_by_version == 0) - seconds / seconds.min()
            while len(members) < seats:
                members.append(choose_next_seat(members, benefit, games[seats], seconds, rng))
            games_by_version[members] += seats
            tables.append(Table(first_game + seats * len(tables), tuple(versions[bot] for bot in sorted(members)), 1))
    return tables


def _allocate_games(settlement: Settlement, games: Mapping[int, Floats], seconds_per_game: Floats) -> dict[int, Floats]:
    """Return the games to add to each pairing, by table size.

    This is Neyman allocation with costs: a pairing's games grow as the square root of its worth per second. One factor,
    the *level*, scales the games of all pairings, and a round takes the lowest level that is enough. A pairing that has
    fewer games than the level gives it is brought up to that number, so a newcomer's pairings come first.
    """
    gap_variances = np.sum([settlement.gap_variances(seats, games[seats]) for seats in games], axis=0)
    by_size = [_Pairings(settlement, seats, games[seats], gap_variances, seconds_per_game) for seats in games]
    by_size = [pairings for pairings in by_size if pairings.is_open.any()]
    if not by_size:
        return {}
    stored_games = sum(shared.trace() / seats for seats, shared in games.items())
    min_games = max(_MIN_GAMES_PER_ROUND, _MIN_SHARE_OF_STORED_GAMES * stored_games)
    min_seconds = min_games * 2 * seconds_per_game.min()
    open_gaps = sum(int(pairings.is_open.sum()) for pairings in by_size)

    def is_enough(level: float) -> bool:
        """Return whether this level narrows some gap enough, or takes half of the open gaps to the cap."""
        forecasts = [pairings.forecast(level) for pairings in by_size]
        if 2 * sum(forecast.gaps_at_cap for forecast in forecasts) >= open_gaps:
            return True
        variances_after = gap_variances - sum(forecast.variances_removed for forecast in forecasts)
        is_long_enough = sum(forecast.seconds for forecast in forecasts) >= min_seconds
        return is_long_enough and bool((gap_variances / variances_after).max() >= _NARROWING_PER_ROUND)

    low = min(pairings.lowest_level for pairings in by_size)
    high = max(pairings.highest_level for pairings in by_size)
    for _ in range(_BISECTION_STEPS):
        level = sqrt(low * high)
        if is_enough(level):
            high = level
        else:
            low = level
    return {pairings.seats: pairings.games_to_add(high) for pairings in by_size}


class _Forecast(NamedTuple):
    """A forecast says what some more games at one table size would cost, and what they would do for the open gaps."""

    seconds: float
    variances_removed: Floats
    gaps_at_cap: int


class _Pairings:
    """This holds the worth and the cost of every pairing at one table size."""

    def __init__(
        self, settlement: Settlement, seats: int, games: Floats, total_gap_variances: Floats, seconds_per_game: Floats
    ) -> None:
        self.seats = seats
        self._settlement, self._games = settlement, games
        self._gap_variances = settlement.gap_variances(seats, games)
        self.is_open = settlement.unsettled & (self._gap_variances > settlement.gap_variances_at_cap[seats])
        """A gap is open if its pair is not settled, and has not reached the cap at this table size."""
        gap_weights = self.is_open / total_gap_variances  # Halving a small variance counts like halving a large one.
        version_weights = gap_weights.sum(axis=1)
        if seats == 2:
            weights = version_weights[:, None] + version_weights + 2 * gap_weights
        else:  # A larger table mixes its opponents' effects, which only an even spread of opponents separates.
            weights = np.maximum.outer(version_weights, version_weights)
        np.fill_diagonal(weights, 0)
        # A game at a large table serves a version's pairings with all the other players.
        other_seats = np.sort(seconds_per_game)[: seats - 2].sum()
        self._seconds = (seconds_per_game[:, None] + seconds_per_game + other_seats) / (seats - 1)
        variances = settlement.pairing_variances[seats]
        self._games_per_level = np.sqrt(weights * variances / self._seconds)
        self._games_with_prior = games + variances / PAIR_PRIOR_SD**2
        max_games = min(settlement.cap, _MAX_EVEN_SHARES * settlement.even_share(seats))
        self._max_games_to_add = np.ceil((max_games - games) / seats).clip(0) * seats

    @property
    def lowest_level(self) -> float:
        """Return a level at which no pairing gets a game."""
        return float(self._levels_for(self._games_with_prior).min())

    @property
    def highest_level(self) -> float:
        """Return a level at which every useful pairing gets all the games that it may have."""
        return float(self._levels_for(self._games_with_prior + self._max_games_to_add).max())

    def games_to_add(self, level: float) -> Floats:
        """Return the games that each pairing lacks at this level, in whole rotations."""
        rotations = np.round((level * self._games_per_level - self._games_with_prior) / self.seats)
        return np.asarray((rotations * self.seats).clip(0, self._max_games_to_add))

    def forecast(self, level: float) -> _Forecast:
        added = self.games_to_add(level)
        after = self._settlement.gap_variances(self.seats, self._games + added)
        is_at_cap = self.is_open & (after <= self._settlement.gap_variances_at_cap[self.seats])
        seconds = float((added * self._seconds).sum() / 2)
        return _Forecast(seconds, (self._gap_variances - after) * self.is_open, int(is_at_cap.sum()))

    def _levels_for(self, games: Floats) -> Floats:
        is_useful = self._games_per_level > 0
        return np.asarray(games[is_useful] / self._games_per_level[is_useful])
