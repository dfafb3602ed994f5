"""Check the options of a comparison. A tuning shares some of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arena.common.document.nodes import argument_node
from arena.common.errors import InputError
from arena.games.registry import check_seats
from arena.league import units
from arena.league.schedule.planner import MAX_GAMES
from arena.league.setup import Setup
from arena.tournament.matchmakers.duel import DuelOptions, games_per_step

DEFAULT_MAX_GAMES = 20_000

_MIN_WITHIN = 0.001
"""With luck left in, this precision takes about a million games."""


def list_opponents(against: Any) -> list[Any]:
    """Return the bots of an `against` argument, which is None, one bot, or a list of bots."""
    if against is None:
        return []
    return list(against) if isinstance(against, Sequence) and not isinstance(against, str) else [against]


def with_move_limit(setup: Setup, move: str | None) -> Setup:
    """Return the setup with the time limit that `--move` gives, such as "50ms". None keeps the current limit."""
    if move is None:
        return setup
    return replace(setup, limits=replace(setup.limits, move_ms=units.read_milliseconds(argument_node(move, "--move"))))


def parse_table_sizes(setup: Setup, seats: int | str | Sequence[int] | None) -> tuple[int, ...]:
    """Return the table sizes that `--seats` gives, or the game's smallest. Raise InputError if one is not allowed."""
    game = setup.game.load()
    if seats is None:
        return (game.min_players,)
    if isinstance(seats, int):
        check_seats(game, seats)
    return units.read_table_sizes(argument_node(seats, "--seats"), game.min_players, game.max_players)


def make_duel_options(
    sizes: tuple[int, ...],
    opponents: int,
    games: int | None,
    within: float | str | None,
    has_time_limit: bool,
    max_games: int | None,
    margin: float | str,
) -> DuelOptions:
    """Check the options that say when a comparison stops. `opponents` is the size of the field, or 0 without one."""
    step = games_per_step(sizes, opponents)
    max_games = None if max_games is None else argument_node(max_games, "--max-games").integer(0, MAX_GAMES)
    stops_at_verdict = games is None and within is None and not has_time_limit
    if games is not None:
        if within is not None:
            raise InputError("Give either --games or --within. To limit the games of --within, use --max-games.")
        if max_games is not None:
            raise InputError("--games already says how many games to play. Leave out --max-games.")
        max_games = step * -(-argument_node(games, "--games").integer(1, MAX_GAMES) // step)
    elif max_games is None:
        max_games = DEFAULT_MAX_GAMES if stops_at_verdict else MAX_GAMES
    if max_games < step:
        raise InputError(
            f"Each bot must sit in each seat, which takes at least {step} games. Allow more than {max_games}."
        )
    radius = None if within is None else _read_distance(within, "--within")
    if radius is not None and radius < _MIN_WITHIN:
        raise InputError(f"--within {within} would take millions of games. Give {_MIN_WITHIN:.1%} or more.")
    return DuelOptions(sizes, _read_distance(margin, "--margin"), max_games, stops_at_verdict, radius)


def _read_distance(value: float | str, option: str) -> float:
    """Read a distance between two scores, such as 2% or 0.02."""
    node = argument_node(value, option)
    fix = "Write a share above 0 and below 50%, such as 2% or 0.02."
    distance = units.read_share(node, fix=fix)
    if distance >= 0.5:
        raise node.value_error(fix)
    return distance
