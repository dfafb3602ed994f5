"""Find out by experiment whether a game has any chance in it."""

from random import Random

from arena.common import seeds
from arena.games.interface import Game
from arena.games.registry import blaming_game

_EXPERIMENTS = 16
_MAX_DECISIONS = 200


def has_chance(game: Game) -> bool:
    """Return whether the same actions give different games under different seeds. Openings are left out."""
    with blaming_game(game.name):
        return any(_seed_matters(game, experiment) for experiment in range(_EXPERIMENTS))


def _seed_matters(game: Game, experiment: int) -> bool:
    first, second = (game.start(game.min_players, seeds.game_seed(experiment, game_id)) for game_id in (1, 2))
    rng = Random(experiment)
    events_compared = 0
    for _ in range(_MAX_DECISIONS):
        if first.player != second.player or first.events[events_compared:] != second.events[events_compared:]:
            return True
        if first.player is None:
            return first.places() != second.places()
        legal = first.legal()
        if legal != second.legal() or first.view(first.player) != second.view(first.player):
            return True
        events_compared = len(first.events)
        index = int(rng.random() * len(legal))
        first.apply(legal[index])
        second.apply(second.legal()[index])
    return False
