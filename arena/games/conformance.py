"""The check that a game's author runs: does this game keep the promises that the engine relies on?"""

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

from arena.common.errors import GameError, HostError, InputError, located
from arena.common.installation import helper_command
from arena.common.text import count
from arena.games.audit import Audit, Breach, random_play, require, spell, spell_object
from arena.games.forecasts import forecasts_of
from arena.games.interface import Game, LuckModel, State
from arena.games.registry import GameSpec, find_game

_MOST_PLAYERS = 8
_HASH_SEEDS = ("1", "2")
_UNREPEATABLE = "the same seed and actions gave another game"

GAMES = 300

_GAMES_A_CALL = 10
_STANDARD_ERRORS = 4.5


def check_game(game: str, rules: Mapping[str, Any] | None = None, *, games: int = 5) -> list[str]:
    """Play `games` random games at every table size, and return sentences that say what held.

    `game` is an installed game's name or the path of a Python file. The first failure raises GameError.
    """
    if type(games) is not int or games < 1:
        raise InputError(f"games is {games!r}. Pass a whole number of games for each table size, 1 or more.")
    spec = find_game(os.fspath(game), rules)
    with _reporting(game, "with its rules"):
        loaded = _load_from_wire(spec)
        _check_guide(loaded)
    sizes = _table_sizes(loaded)
    audits = [Audit(loaded, players) for players in sizes]
    fingerprints = []
    for players, audit in zip(sizes, audits, strict=True):
        for seed in range(games):
            with _reporting(game, f"at {players} players with seed {seed}"):
                audited = audit.check(seed)
                replayed, fingerprint = _replay(loaded, players, seed)
                require(
                    _outcome(replayed) == _outcome(audited) and _replay(loaded, players, seed)[1] == fingerprint,
                    f"{_UNREPEATABLE}. Take all luck from the seed, and share none of it with a copy",
                )
            if seed == 0:
                fingerprints.append(fingerprint)
    for hash_seed in _HASH_SEEDS:
        for players, here, there in zip(sizes, fingerprints, _fingerprints_elsewhere(spec, hash_seed), strict=True):
            with _reporting(game, f"at {players} players with seed 0"):
                require(here == there, f"{_UNREPEATABLE} in another process. Sort sets, and do not use hash() or id()")
    with _reporting(game, f"at {sizes[0]} players"):
        on_luck = _check_luck(loaded, sizes[0])
    decisions, tried = sum(audit.decisions for audit in audits), sum(audit.actions_tried for audit in audits)
    return [
        "Its rules are JSON, and it accepts them back unchanged.",
        f"{count(games * len(sizes), 'random game')} at {sizes[0]} to {sizes[-1]} players ended with valid places.",
        f"Each of {count(decisions, 'decision')} listed one or more distinct legal actions.",
        f"{count(tried, 'legal action')} applied to copies, which left the original as it was.",
        "Views, actions and events are JSON with 32-bit integers. No event changed, and no view shares the state.",
        "The same seed gives the same game, in other processes with other hash seeds too.",
        "It narrates every game, whole and from each side, and shows views and actions.",
        *on_luck,
    ]


def _check_guide(game: Game) -> None:
    for section in game.how_to_play():
        is_a_pair = not isinstance(section, str) and [*map(type, section)] == [str, str]
        require(is_a_pair, "how_to_play() must give pairs of a heading and a text")


def _check_luck(game: Game, players: int) -> list[str]:
    if (model := game.luck_model()) is None:
        return []
    if model.obstacle:
        return [f"Its luck model does not suit these rules: {model.obstacle}."]
    _audit_luck(game, model, players)
    return [f"Its luck model repeats itself, takes unfinished games, and averaged 0 over {GAMES} games."]


def _load_from_wire(spec: GameSpec) -> Game:
    wire = spell_object(spec.rules, "game.rules")
    try:
        game = GameSpec(spec.name, json.loads(wire), spec.source).load()
    except InputError as error:
        raise Breach(f"it must accept game.rules back, but says: {str(error).rstrip('.')}") from None
    require(spell(game.rules) == wire, "game.rules changes when it is given back to the game")
    require(
        2 <= game.min_players <= game.max_players <= _MOST_PLAYERS,
        f"it seats {game.min_players} to {game.max_players} players. Tables seat 2 to {_MOST_PLAYERS}",
    )
    return game


def _table_sizes(game: Game) -> range:
    return range(game.min_players, game.max_players + 1)


def _outcome(state: State) -> str:
    return spell([state.events, state.places()])


def _replay(game: Game, players: int, seed: int) -> tuple[State, str]:
    """The final state of a game played without interference, and a hash of all that its players were sent."""
    digest = hashlib.sha256()
    for state, action in random_play(game, players, seed):
        if state.player is not None:
            digest.update(spell([state.view(state.player), list(state.legal())]).encode())
            state.apply(action)
        else:
            digest.update(_outcome(state).encode())
    return state, digest.hexdigest()


def _fingerprints_elsewhere(spec: GameSpec, hash_seed: str) -> list[str]:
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
def _reporting(game: str, situation: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, Breach) else located(error, name_function=True)
        if isinstance(error, Breach) and error.__cause__:
            cause += f": {located(error.__cause__, name_function=True)}"
        raise GameError(f"The game '{game}' fails {situation}: {cause}.") from error


def print_fingerprints() -> None:
    game = find_game(*json.load(sys.stdin)).load()
    print("\n" + " ".join(_replay(game, players, 0)[1] for players in _table_sizes(game)))


def _audit_luck(game: Game, model: LuckModel, players: int) -> None:
    """Check the luck model on players of different skill, which exposes a model that mistakes skill for luck."""
    weights = model.fit(players, lambda: None) if model.fitting_steps(players) else b""
    require(isinstance(weights, bytes), "its luck model's fit() must return bytes")

    def measure(games: list[list[dict[str, Any]]], seed: int) -> list[list[float]]:
        luck = [[float(own) for own in row] for row in model.measure(games, players, weights, seed)]
        require(
            [*map(len, luck)] == [players] * len(games) and all(isfinite(own) for row in luck for own in row),
            "its luck model must give a finite number for each player of each game",
        )
        return luck

    played = [_events(game, players, seed) for seed in range(GAMES)]
    cut_short = [events[: len(events) * part // _GAMES_A_CALL] for part, events in enumerate(played[:_GAMES_A_CALL])]
    require(measure(cut_short, 0) == measure(cut_short, 0), "its luck model gave two answers for the same seed")
    for events in (played[0], *cut_short):
        forecasts_of(model, events, players, weights)
    luck = [row for at in range(0, GAMES, _GAMES_A_CALL) for row in measure(played[at : at + _GAMES_A_CALL], at)]
    for player, own in enumerate(zip(*luck, strict=True)):
        require(
            abs(fmean(own)) <= _STANDARD_ERRORS * stdev(own) / sqrt(GAMES) + 1e-9,
            f"player {player}'s luck averages {fmean(own):+.3f} over {GAMES} games, and must average 0. At each "
            "chance event, subtract the mean over all that could have come, and count nothing else",
        )


def _events(game: Game, players: int, seed: int) -> list[dict[str, Any]]:
    for state, action in random_play(game, players, seed, stubborn=0):
        if action is not None:
            state.apply(action)
    return state.events
