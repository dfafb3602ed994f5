"""Measure the strengths of the built-in bots, with a fixed number of games for each pair."""

from itertools import pairwise
from math import sqrt
from statistics import mean, stdev

import arena
from arena.league.schedule.tables import Table

_WEAKEST_TO_STRONGEST = ["random", "greedy", "heuristic", "search"]
_GAMES, _SEARCH_GAMES = 4000, 240


def score(new: str, old: str, seats: int, games: int) -> tuple[float, float]:
    """Return how often `new` finishes ahead of `old`, and the 95% margin of that share."""
    table = Table(1, (new, old) * (seats // 2), games // seats)
    scores = []
    for game_id, lineup in enumerate(table.lineups(), 1):
        sides = [table.bots[bot] for bot in lineup]
        [game] = arena.play([f"builtin:{side}" for side in sides], seed=2026, first_id=game_id)
        places = {new: [], old: []}
        for side, place in zip(sides, game["places"], strict=True):
            places[side].append(place)
        scores.append(mean(new_place < old_place for new_place in places[new] for old_place in places[old]))
    return mean(scores), 1.96 * stdev(scores) / sqrt(len(scores))


def main() -> None:
    for old, new in pairwise(_WEAKEST_TO_STRONGEST):
        for seats in (2, 4, 8):
            games = _SEARCH_GAMES if new == "search" else _GAMES
            if seats > 2:
                games //= 2
            share, margin = score(new, old, seats, games)
            print(f"{new} against {old}, {seats} seats, {games} games: {share:.1%} ± {margin:.1%}", flush=True)


if __name__ == "__main__":
    main()
