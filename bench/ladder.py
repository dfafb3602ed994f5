"""The built-in bots' strengths, on a fixed number of fresh games for each pairing."""

from itertools import pairwise
from math import sqrt
from statistics import mean, stdev

import arena
from arena.league.schedule.tables import Table

_RUNGS = ["random", "greedy", "heuristic", "search"]
_GAMES, _SEARCH_GAMES = 4000, 240


def score(new: str, old: str, seats: int, games: int) -> tuple[float, float]:
    """How often `new` finishes ahead, and the 95% margin of that."""
    table = Table(1, (new, old) * (seats // 2), games // seats)
    scores = []
    for game_id, lineup in enumerate(table.lineups(), 1):
        sides = [table.bots[bot] for bot in lineup]
        [game] = arena.play([f"builtin:{side}" for side in sides], seed=2026, first_id=game_id)
        ours, theirs = ([p for side, p in zip(sides, game["places"], strict=True) if side == s] for s in (new, old))
        scores.append(mean(our < their for our in ours for their in theirs))
    return mean(scores), 1.96 * stdev(scores) / sqrt(len(scores))


def main() -> None:
    for old, new in pairwise(_RUNGS):
        for seats in (2, 4, 8):
            games = (_SEARCH_GAMES if new == "search" else _GAMES) // (2 if seats > 2 else 1)
            share, margin = score(new, old, seats, games)
            print(f"{new} against {old}, {seats} seats, {games} games: {share:.1%} ± {margin:.1%}", flush=True)


if __name__ == "__main__":
    main()
