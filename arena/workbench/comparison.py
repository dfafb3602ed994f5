"""Plays two bots against each other until the evidence suffices."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from arena import seeds
from arena.errors import InputError
from arena.games.registry import check_seats
from arena.inprocess import CallableSeat, name_of
from arena.league.loader import LeagueSource
from arena.league.model import League
from arena.progress import Listener, Progress, ignore, note
from arena.ratings.sequential import DEFAULT_MARGIN, SequentialTest, Verdict
from arena.referee.game import play_game
from arena.referee.table import GameResult
from arena.schedule.tables import Table, most_rotations
from arena.workbench.bench import house_rules, name_bots, ready
from arena.workers.jobs import PlayTable
from arena.workers.pool import LocalPool

DEFAULT_MAX_GAMES = 20_000

NEW, OLD = "new", "old"

_Played = tuple[Table, list[GameResult]]


@dataclass(frozen=True)
class Comparison:
    new: str
    old: str
    verdict: Verdict
    """Whether `new` is "better", "worse", "equal" to within `margin`, or still "undecided"."""
    games: int
    score: float
    """The share of pairings in which `new` finished ahead of `old`, a tie counting half."""
    interval: tuple[float, float]
    """A 95% interval for the score, which allows for stopping early."""
    margin: float
    seats: int
    seed: int
    faults: dict[str, int]
    """The forfeits of "new" and of "old". They count as losses."""


def compare(
    new: Any,
    old: Any,
    *,
    seats: int = 2,
    max_games: int = DEFAULT_MAX_GAMES,
    margin: float = DEFAULT_MARGIN,
    seed: int | None = None,
    workers: int | None = None,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: Listener | None = None,
) -> Comparison:
    """Find out whether `new` is better than `old`. Each is a path, "builtin:NAME", or a callable to play in-process."""
    tell = progress or ignore
    rules = house_rules(league, game, sandbox)
    check_seats(rules.game.load(), seats)
    if max_games < seats:
        raise InputError(f"Balanced seats take at least {seats} games. Raise the most games from {max_games}.")
    if not 0 < margin < 0.5:
        raise InputError(f"The margin is {margin}. Give a share between 0 and 0.5, such as {DEFAULT_MARGIN}.")
    secret = seeds.new_typable() if seed is None else seed
    tables = _tables(seats, max_games)
    with LocalPool(workers) as pool:
        if all(isinstance(bot, str | os.PathLike) for bot in (new, old)):
            bots = dict(zip((NEW, OLD), name_bots([new, old], rules), strict=True))
            names = {side: bot.name for side, bot in bots.items()}
            conditions = ready(pool, list(bots.values()), rules, secret, tell)
            jobs = (PlayTable([bots[side] for side in t.bots], t.first_game, t.lineups(), conditions) for t in tables)
            results = (result.games for result in _in_order(pool.map(jobs)))
            played: Iterable[_Played] = zip(_tables(seats, max_games), results, strict=True)
        else:
            names = {NEW: name_of(new), OLD: name_of(old)}
            played = _play_here({NEW: new, OLD: old}, tables, rules, secret)
        test = SequentialTest(margin)
        games, faults = _weigh(played, test, names, max_games, tell)
    low, high = test.interval
    interval = round(low, 4), round(high, 4)
    return Comparison(
        names[NEW], names[OLD], test.verdict, games, round(test.score, 4), interval, margin, seats, secret, faults
    )


def _tables(seats: int, max_games: int) -> Iterator[Table]:
    """Each bot takes half the seats, and an odd seat in turn. The first tables are short, for a lopsided match."""
    games = 0
    for number in count():
        rotations = min(most_rotations(seats), 2 + number // 2, (max_games - games) // seats)
        if not rotations:
            return
        ours = (seats + number % 2) // 2
        yield Table(games + 1, (NEW,) * ours + (OLD,) * (seats - ours), rotations)
        games += rotations * seats


def _in_order(results: Iterator[tuple[int, Any]]) -> Iterator[Any]:
    """So that the verdict does not depend on which worker is quicker."""
    early, due = {}, 0
    for position, result in results:
        early[position] = result
        while due in early:
            yield early.pop(due)
            due += 1


def _play_here(bots: dict[str, Any], tables: Iterable[Table], rules: League, secret: int) -> Iterator[_Played]:
    game = rules.game.load()
    for table in tables:
        seats = [CallableSeat(bots[side], game) for side in table.bots]
        yield (
            table,
            [
                GameResult(
                    game_id, lineup, play_game(game, [seats[bot] for bot in lineup], secret, game_id).places, [], []
                )
                for game_id, lineup in enumerate(table.lineups(), table.first_game)
            ],
        )


def _weigh(
    played: Iterable[_Played], test: SequentialTest, names: dict[str, str], max_games: int, tell: Listener
) -> tuple[int, dict[str, int]]:
    """Feed the test a score for each rotation, in which both bots have had every seat, until it is sure."""
    games, faults = 0, {NEW: 0, OLD: 0}
    tell(Progress("playing", 0, max_games))
    for table, results in played:
        seats = len(table.bots)
        for start in range(0, len(results), seats):
            rotation = results[start : start + seats]
            test.add(sum(_score([table.bots[bot] for bot in game.lineup], game.places) for game in rotation) / seats)
            games += seats
            for game in rotation:
                for fault in game.faults:
                    faults[side := table.bots[game.lineup[fault.player]]] += 1
                    if faults[side] == 1:
                        tell(note(f"{names[side]} forfeited a game ({fault.kind}). {fault.detail}"))
            if test.verdict != "undecided":
                return games, faults
        low, high = test.interval
        tell(Progress("playing", games, max_games, f"score {test.score:.1%} ({low:.1%} to {high:.1%})"))
    return games, faults


def _score(sides: Sequence[str], places: Sequence[int]) -> float:
    ours = [place for side, place in zip(sides, places, strict=True) if side == NEW]
    theirs = [place for side, place in zip(sides, places, strict=True) if side == OLD]
    return sum((our < their) + (our == their) / 2 for our in ours for their in theirs) / (len(ours) * len(theirs))
