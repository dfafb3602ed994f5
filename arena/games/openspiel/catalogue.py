"""Load a game of OpenSpiel, and refuse one that a league cannot measure."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import pyspiel

from arena.common.errors import InputError, RuleError
from arena.common.text import did_you_mean, format_count, one_line
from arena.games.interface import Game

PLAYER_COUNT = "players"
MAX_PLAYERS = Game.max_players

_REPEATED_POKER = "`game: openspiel:repeated_poker`"
_REPEATED_LEDUC = "`game: openspiel:repeated_leduc_poker`"
_SINGLE_HAND_ADVICE = {
    "kuhn_poker": f"Play many hands of a larger poker with {_REPEATED_LEDUC}, or of your own with {_REPEATED_POKER}.",
    "leduc_poker": f"Play its repeated form with {_REPEATED_LEDUC}.",
    "universal_poker": f"Play its repeated form with {_REPEATED_POKER}.",
    "bridge": "OpenSpiel has no repeated form of it. `openspiel:hearts` and `openspiel:oh_hell` are other trick games.",
}
_SINGLE_HAND_ADVICE["tiny_bridge_4p"] = _SINGLE_HAND_ADVICE["bridge"]
_HAND_COUNTS = {"repeated_leduc_poker": "num_hands", "repeated_poker": "max_num_hands"}
_COOPERATIVE = ("lewis_signaling", "trade_comm")
"""OpenSpiel calls these general-sum, but all their players get the same return."""
_READ_FROM_A_FILE = ("efg_game", "nfg_game")
_ONE_SIZE = ("chinese_checkers", "pathfinding", "snake")
"""These games do not work at every table size, so their number of players must be set under `rules`."""

OWN_DEFAULTS: dict[str, dict[str, Any]] = {
    "repeated_leduc_poker": {"num_hands": 100},
    "repeated_poker": {
        "max_num_hands": 100,
        "reset_stacks": True,
        "rotate_dealer": True,
        "universal_poker_game_string": {"name": "universal_poker"},
    },
    "repeated_game": {"num_repetitions": 100, "stage_game": {"name": "matrix_rps"}},
}
"""OpenSpiel has no defaults for these parameters, or too few hands to measure anything."""


@cache
def find_game_type(name: str) -> Any:
    """Return OpenSpiel's description of the game with this name. Raise InputError if there is none or it is refused."""
    game_types = {game_type.short_name: game_type for game_type in pyspiel.registered_games()}
    if name not in game_types:
        hint = did_you_mean(name, list(game_types)) or " Write its name alone, and put its parameters under `rules`."
        raise InputError(f"OpenSpiel has no game '{one_line(name)}'.{hint}")
    if game_types[name].max_num_players < 2:
        raise InputError(f"OpenSpiel's {name} is a game for one player. Choose a game for 2 to {MAX_PLAYERS} rivals.")
    if name in _READ_FROM_A_FILE:
        raise InputError(
            f"OpenSpiel's {name} reads its game from a file, which bots and other hosts would not have. "
            "Write the game as a Python file instead."
        )
    return game_types[name]


def load_game(name: str, parameters: Mapping[str, Any]) -> Any:
    """Return OpenSpiel's game with these parameters, or raise RuleError if it does not accept them."""
    if "game" in find_game_type(name).parameter_specification and "game" not in parameters:
        raise RuleError(
            f"OpenSpiel's {name} is not a game by itself, but changes another. Name that one in the league file, as in "
            "`rules: {game: {name: tic_tac_toe}}`."
        )
    return _load_once(name, json.dumps(parameters))


@lru_cache(maxsize=32)
def _load_once(name: str, parameters: str) -> Any:
    """Load a game once in each process, because every table needs it and some games print a warning."""
    try:
        game = pyspiel.load_game(name, json.loads(parameters))
        game.new_initial_state()
    except (pyspiel.SpielError, TypeError, ValueError, IndexError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:300]
        raise RuleError(f"OpenSpiel cannot start {name} with these `rules`. It says: {reason}") from None
    return game


def require_measurable(name: str, game: Any) -> None:
    """Raise InputError unless places measure skill in this game, and all its chance can come from arena's seed."""
    game_type = game.get_type()
    if game_type.utility == pyspiel.GameType.Utility.IDENTICAL or name in _COOPERATIVE:
        raise InputError(
            f"In OpenSpiel's {name} all the players win or lose together, so places cannot rank them. "
            "Choose a game between rivals."
        )
    if game_type.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise InputError(
            f"OpenSpiel's {name} draws its own random numbers, so its chance cannot come from the league's secret "
            "seed, and its games cannot be replayed. Choose another game."
        )
    parameters = game.get_parameters()
    single_hand = "is a single hand played for stakes. Places cannot measure that, as they ignore how much is won."
    if key := _HAND_COUNTS.get(name):
        if parameters[key] < 2:
            raise RuleError(f"With `{key}: {parameters[key]}`, {name} {single_hand} Play 100 hands or more.", key)
        return
    for played_name in (name, *_names_of_inner_games(parameters)):
        if played_name in _SINGLE_HAND_ADVICE:
            raise InputError(f"OpenSpiel's {played_name} {single_hand} {_SINGLE_HAND_ADVICE[played_name]}")


def _names_of_inner_games(parameters: Mapping[str, Any]) -> list[str]:
    inner_games = [value for value in parameters.values() if isinstance(value, dict) and "name" in value]
    return [name for inner in inner_games for name in (inner["name"], *_names_of_inner_games(inner))]


def table_sizes(name: str, game: Any, is_count_given: bool) -> range:
    """Return the table sizes of a loaded game. If its rules give the number of players, that is the only one."""
    game_type = game.get_type()
    if is_count_given or name in _ONE_SIZE or PLAYER_COUNT not in game_type.parameter_specification:
        sizes = range(max(2, game.num_players()), min(MAX_PLAYERS, game.num_players()) + 1)
    else:
        sizes = range(max(2, game_type.min_num_players), min(MAX_PLAYERS, game_type.max_num_players) + 1)
    if not sizes:
        raise RuleError(
            f"With these `rules`, {name} is for {format_count(game.num_players(), 'player')}. "
            f"Tables seat 2 to {MAX_PLAYERS}.",
            PLAYER_COUNT,
        )
    return sizes
