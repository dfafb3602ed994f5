"""Check that a game meets the requirements that the engine relies on. A game's author runs this check."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isfinite, sqrt
from statistics import fmean, stdev
from typing import Any

from arena.common.errors import GameError, HostError, InputError, describe_exception
from arena.common.installation import helper_command
from arena.common.text import format_count
from arena.games.audit import Audit, ConformanceError, checked_json, random_play, require, to_json
from arena.games.forecasts import checked_forecasts
from arena.games.interface import Game, LuckModel, State
from arena.games.registry import GameSpec, find_game

_HASH_SEEDS = ("1", "2")
_UNREPEATABLE = "the same seed and actions gave another game"

LUCK_GAMES = 300

_GAMES_PER_CALL = 10
_MAX_STANDARD_ERRORS = 4.5


def check_game(game: str, rules: Mapping[str, Any] | None = None, *, games: int = 5) -> list[str]:
    """Play `games` random games at every table size, and return a sentence for each check that passed.

    `game` is an installed game's name or the path of a Python file. The first failure raises GameError.
    """
    if type(games) is not int or games < 1:
        raise InputError(f"games is {games!r}. Pass a whole number of games for each table size, 1 or more.")
    spec = find_game(os.fspath(game), rules)
    with _reporting_failure(game, "with its rules"):
        loaded = _load_from_wire(spec)
        require(
            loaded.kits is None or os.path.isdir(loaded.kits), f"its `kits` is {loaded.kits}, which is not a folder"
        )
        _check_guide(loaded)
    sizes = _table_sizes(loaded)
    audits = [Audit(loaded, players) for players in sizes]
    fingerprints = []
    for players, audit in zip(sizes, audits, strict=True):
        for seed in range(games):
            with _reporting_failure(game, f"at {players} players with seed {seed}"):
                audited = audit.check(seed)
                replayed, fingerprint = _replay(loaded, players, seed)
                require(
                    _outcome_json(replayed) == _outcome_json(audited)
                    and _replay(loaded, players, seed)[1] == fingerprint,
                    f"{_UNREPEATABLE}. Take all luck from the seed, and share none of it with a copy",
                )
            if seed == 0:
                fingerprints.append(fingerprint)
    for hash_seed in _HASH_SEEDS:
        other_fingerprints = _fingerprints_in_new_process(spec, hash_seed)
        for players, expected, actual in zip(sizes, fingerprints, other_fingerprints, strict=True):
            with _reporting_failure(game, f"at {players} players with seed 0"):
                require(
                    expected == actual, f"{_UNREPEATABLE} in another process. Sort sets, and do not use hash() or id()"
                )
    with _reporting_failure(game, f"at {sizes[0]} players"):
        luck_sentences = _check_luck(loaded, sizes[0])
    decisions = sum(audit.decisions for audit in audits)
    tried = sum(audit.actions_tried for audit in audits)
    size_range = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
    return [
        "Its rules are JSON, and it accepts them back unchanged.",
        f"{format_count(games * len(sizes), 'random game')} at {size_range} players ended with valid places.",
        f"Each of {format_count(decisions, 'decision')} listed one or more distinct legal actions.",
        f"{format_count(tried, 'legal action')} applied to copies, which left the original as it was.",
        "Views, actions and events are JSON with 32-bit integers. No event changed, and no view shares the state.",
        _describe_simultaneous_moves(sum(audit.simultaneous_moves for audit in audits)),
        "The same seed gives the same game, in other processes with other hash seeds too.",
        "It narrates every game, whole and from each side, and shows views and actions.",
        *luck_sentences,
    ]


def _describe_simultaneous_moves(moves: int) -> str:
    if moves:
        return f"In {format_count(moves, 'simultaneous move')}, no player was told of another's choice."
    return "Its players take turns, and may be told of each move at once. Simultaneous moves need a SimultaneousState."


def _check_guide(game: Game) -> None:
    for section in game.how_to_play():
        is_pair = not isinstance(section, str) and [type(part) for part in section] == [str, str]
        require(is_pair, "how_to_play() must give pairs of a heading and a text")


def _check_luck(game: Game, players: int) -> list[str]:
    model = game.luck_model()
    if model is None:
        return []
    if model.obstacle:
        return [f"Its luck model does not suit these rules: {model.obstacle}."]
    _audit_luck(game, model, players)
    return [
        f"Its luck model gives the same answer twice, accepts unfinished games, and averaged 0 over {LUCK_GAMES} games."
    ]


def _load_from_wire(spec: GameSpec) -> Game:
    """Load the game from its own rules after a round trip through JSON, as another process would."""
    wire = checked_json(spec.rules, "game.rules")
    try:
        game = GameSpec(spec.name, json.loads(wire), spec.source).load()
    except InputError as error:
        raise ConformanceError(f"it must accept game.rules back, but says: {str(error).rstrip('.')}") from None
    require(to_json(game.rules) == wire, "game.rules changes when it is given back to the game")
    require(
        2 <= game.min_players <= game.max_players <= Game.max_players,
        f"it seats {game.min_players} to {game.max_players} players. Tables seat 2 to {Game.max_players}",
    )
    return game


def _table_sizes(game: Game) -> range:
    return range(game.min_players, game.max_players + 1)


def _outcome_json(state: State) -> str:
    return to_json([state.events, state.places()])


def _replay(game: Game, players: int, seed: int) -> tuple[State, str]:
    """Play a game without the audit's checks. Return its final state, and a hash of all that its players were sent."""
    digest = hashlib.sha256()
    for state, action in random_play(game, players, seed):
        if state.player is not None:
            digest.update(to_json([state.view(state.player), list(state.legal())]).encode())
            state.apply(action)
        else:
            digest.update(_outcome_json(state).encode())
    return state, digest.hexdigest()


def _fingerprints_in_new_process(spec: GameSpec, hash_seed: str) -> list[str]:
    """Return the fingerprint of one game at each table size, from a new process with this hash seed."""
    child = subprocess.run(
        helper_command(f"{__name__}:print_fingerprints"),
        input=json.dumps([spec.name, spec.rules]),
        env={**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if child.returncode < 0:
        raise HostError(f"The process that replays '{spec.name}' was killed by signal {-child.returncode}. Try again.")
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2]
        raise GameError(f"The game '{spec.name}' fails in a new process with PYTHONHASHSEED={hash_seed}: {cause}")
    return child.stdout.splitlines()[-1].split()  # The game may have printed before.


@contextmanager
def _reporting_failure(game: str, situation: str) -> Iterator[None]:
    """Turn any exception in the block into a GameError that names the game and the situation."""
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, ConformanceError) else describe_exception(error, name_function=True)
        if isinstance(error, ConformanceError) and error.__cause__:
            cause += f": {describe_exception(error.__cause__, name_function=True)}"
        raise GameError(f"The game '{game}' fails {situation}: {cause}.") from error


def print_fingerprints() -> None:
    """Print a fingerprint for each table size. `_fingerprints_in_new_process` runs this in its child."""
    game = find_game(*json.load(sys.stdin)).load()
    print("\n" + " ".join(_replay(game, players, 0)[1] for players in _table_sizes(game)))


def _audit_luck(game: Game, model: LuckModel, players: int) -> None:
    """Check the luck model on players of different skill, which exposes a model that mistakes skill for luck."""
    weights = model.fit(players, lambda: None) if model.fitting_steps(players) else b""
    require(isinstance(weights, bytes), "its luck model's fit() must return bytes")

    def measure(games: list[list[dict[str, Any]]], seed: int) -> list[list[float]]:
        luck = [[float(value) for value in row] for row in model.measure(games, players, weights, seed)]
        has_right_shape = [len(row) for row in luck] == [players] * len(games)
        require(
            has_right_shape and all(isfinite(value) for row in luck for value in row),
            "its luck model must give a finite number for each player of each game",
        )
        return luck

    played = [_play_uneven_game(game, players, seed) for seed in range(LUCK_GAMES)]
    unfinished = [
        events[: len(events) * part // _GAMES_PER_CALL] for part, events in enumerate(played[:_GAMES_PER_CALL])
    ]
    require(measure(unfinished, 0) == measure(unfinished, 0), "its luck model gave two answers for the same seed")
    for events in (played[0], *unfinished):
        checked_forecasts(model, events, players, weights)
    luck = []
    for start in range(0, LUCK_GAMES, _GAMES_PER_CALL):
        luck += measure(played[start : start + _GAMES_PER_CALL], seed=start)
    for player, player_luck in enumerate(zip(*luck, strict=True)):
        mean = fmean(player_luck)
        require(
            abs(mean) <= _MAX_STANDARD_ERRORS * stdev(player_luck) / sqrt(LUCK_GAMES) + 1e-9,
            f"player {player}'s luck averages {mean:+.3f} over {LUCK_GAMES} games, and must average 0. At each "
            "chance event, subtract the mean over all that could have come, and count nothing else",
        )


def _play_uneven_game(game: Game, players: int, seed: int) -> list[dict[str, Any]]:
    """Return the events of a random game in which player 0 always takes the first action, and so differs in skill."""
    for state, action in random_play(game, players, seed, first_action_player=0):
        if action is not None:
            state.apply(action)
    return state.events
