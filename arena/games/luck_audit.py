"""Checks a game's luck model, on games in which skill differs, so that a model that takes skill for luck shows."""

from math import isfinite, sqrt
from statistics import fmean, stdev
from typing import Any

from arena.games.audit import random_play, require
from arena.games.forecasts import forecasts_of
from arena.games.interface import Game, LuckModel

GAMES = 300

_GAMES_A_CALL = 10
_STANDARD_ERRORS = 4.5


def check_luck(game: Game, model: LuckModel, players: int) -> None:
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
