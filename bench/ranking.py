"""Measure what taking luck out gains for TrueSkill, on real games. Usage: python -m bench.ranking [PART...]

A large round robin is played once for each table size, which takes about five minutes. Leagues are drawn from it.
"""

from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from arena.league.schedule.planner import plan_tables
from arena.results.ratings import skill
from arena.results.ratings.history import rate_all
from arena.results.ratings.outcomes import Block, Outcomes
from arena.results.ratings.scores import compute_scores
from bench.luck import outcomes_of, play_tables
from bench.measuring import print_figure, run_parts

FIELDS = {
    "demo": [
        "random", "greedy", "heuristic", "expert", "cautious", "collector", "first_legal", "high_roller", "planner",
        "watcher",
    ],
    "styles": ["expert", "crasher", "heuristic", "near copy", "quitter", "exploiter", "greedy", "random"],
}  # fmt: skip
GAMES_PER_BOT = {("demo", 2): 4000, ("demo", 4): 4000, ("demo", 8): 3000, ("styles", 2): 3000, ("styles", 4): 3000}

_GAMES_PER_BOT_IN_A_LEAGUE = 300
_LEAGUES = 300
_SMALLEST_GAP = 0.03
"""The order of two bots whose scores are closer than this is not known well enough, even from all the games."""


@cache
def round_robin(field: str, seats: int) -> Outcomes:
    names = FIELDS[field]
    with threadpool_limits(1):
        tables = plan_tables(names, [seats], GAMES_PER_BOT[field, seats])
        return outcomes_of(play_tables(tables, {name: name for name in names}))


def league_of(outcomes: Outcomes, rotations) -> Outcomes:
    """Return a league of these rotations of a round robin."""
    [block] = outcomes.blocks
    rows = (rotations[:, None] * block.seats + np.arange(block.seats)).ravel()
    drawn = Block(*(getattr(block, column.name)[rows] for column in fields(block)))
    ids = np.arange(len(rows))
    return replace(outcomes, blocks=[replace(drawn, ids=ids, tables=ids // block.seats)])


def draw_leagues(outcomes: Outcomes, count: int) -> list[Outcomes]:
    seats = outcomes.blocks[0].seats
    size = count, _GAMES_PER_BOT_IN_A_LEAGUE * len(outcomes.names) // seats**2
    return [league_of(outcomes, row) for row in np.random.RandomState(0).randint(outcomes.games // seats, size=size)]


def ratings_in(league: Outcomes):
    final = rate_all(league).history[-1]
    ratings = np.array([final.rating(bot) for bot in range(len(league.names))])
    return ratings - ratings.mean()


def share_of_games(figures, plain_figures, true_scores) -> float:
    """Return the games needed for the same certainty about a pair's order, as a share of those with plain TrueSkill.

    The figures have a row for each league. The games needed grow as the variance of a gap, divided by its square. The
    result is the median over all pairs.
    """
    upper, lower = np.nonzero(true_scores[:, None] - true_scores > _SMALLEST_GAP)

    def games_needed(values):
        gaps = np.array(values)[:, upper] - np.array(values)[:, lower]
        return gaps.var(axis=0) / gaps.mean(axis=0) ** 2

    return float(np.median(games_needed(figures) / games_needed(plain_figures)))


def multiples(folder: Path) -> None:
    """Measure the games that TrueSkill needs with each multiple of luck, and those that the score needs."""
    for seats in (2, 4, 8):
        outcomes = round_robin("demo", seats)
        leagues, truth = draw_leagues(outcomes, _LEAGUES), compute_scores(outcomes).values
        plain = [ratings_in(league.with_luck_left_in()) for league in leagues]
        for multiple in (10, 14, 18, 22, 26):
            with patch.object(skill, "SKILL_PER_LUCK", multiple):
                share = share_of_games([*map(ratings_in, leagues)], plain, truth)
            print_figure(f"{seats} seats, {multiple} skill for a luck of 1", f"{share:.2f}")
        scores = [compute_scores(league).values for league in leagues]
        print_figure(f"{seats} seats, the score", f"{share_of_games(scores, plain, truth):.2f}")


def styles(folder: Path) -> None:
    """Measure how far taking luck out moves each bot's rating on average, in leagues that share no games."""
    for seats in (2, 4):
        outcomes = round_robin("styles", seats)
        rotations = np.random.RandomState(0).permutation(outcomes.games // seats)
        leagues = [league_of(outcomes, part) for part in np.array_split(rotations, 30)]
        plain = np.array([ratings_in(league.with_luck_left_in()) for league in leagues])
        moves = np.array([*map(ratings_in, leagues)]) - plain
        margins = 2.05 * moves.std(axis=0, ddof=1) / len(leagues) ** 0.5
        for bot, name in enumerate(outcomes.names):
            move = f"{moves[:, bot].mean():+.2f} ± {margins[bot]:.2f}"
            print_figure(f"{seats} seats, {name}", f"rated {plain[:, bot].mean():+.1f} from the mean; moved by {move}")


if __name__ == "__main__":
    run_parts({part.__name__: part for part in (multiples, styles)})
