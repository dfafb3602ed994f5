"""What a standing on the board is worth. It is the part of the model that is fitted to each board.

It learns from races in which no card is played: each round's macarons are drawn by lot, weighted as in real games.
"""

from collections.abc import Callable

import numpy as np

from arena.games.bouffon.luck.arrays import UNIT, Floats, Inputs, Integers, as_inputs
from arena.games.bouffon.luck.network import Learner, Network
from arena.games.bouffon.luck.track import Standing, Track, best_of_others

_SQUARES_TOLD_APART = 64
"""Those nearest the star. Further back, little but the gaps matters."""
_PLAYERS_A_STEP = 512
_RATE = 8e-3
_ROUNDS_THAT_MATTER = 40

# What these add to the log-odds of going out before another player, in games between those of tools/train_luck.
_FOR_LEADING = 0.25
_FOR_HASTE = 0.9


def results_expected(network: Network, track: Track, standing: Standing, hastes: Floats) -> Floats:
    """By row and player. `hastes` is by row and player too, when racing and when stalling."""
    ahead = _chances_of_being_ahead(network.outputs(_inputs(track, standing, hastes)), standing)
    return np.asarray((np.einsum("rij->ri", ahead) - 0.5) / (ahead.shape[1] - 1))


def fit_race(track: Track, seats: int, steps: int, on_step: Callable[[], object]) -> Network:
    """Many races go on side by side. At each step, every standing's worth is moved towards that of the next."""
    rng, races = np.random.RandomState(seats), _PLAYERS_A_STEP // seats
    standing, hastes = _starts(track, races, seats, rng), _hastes(races, seats, rng)
    inputs = _inputs(track, standing, hastes)
    widths = (96, 48) if seats == 2 else (32, 16)  # At a larger table the cards are what is hard to foresee.
    learner = Learner([inputs.shape[1], *widths, 1], steps, _RATE, 0.01, rng)
    for _ in range(steps):
        racing = track.urges(standing.tokens)[:, 0] >= 0
        pace = _FOR_HASTE * np.where(racing, hastes[..., 0], hastes[..., 1]) + _FOR_LEADING * (standing.positions == 0)
        finished = np.argsort(-rng.gumbel(pace), axis=1)
        after = track.after_round(standing.tokens, standing.rounds + 1, finished)
        inputs_after = _inputs(track, after, hastes)
        target = _chances_of_being_ahead(learner.outputs(inputs_after), after)
        errors = _chances_of_being_ahead(learner.outputs(inputs), standing) - target
        learner.learn(np.einsum("rij->ri", errors).reshape(-1, 1))
        standing, inputs = after, inputs_after
        if len(over := np.flatnonzero(after.over)):
            fresh, hastes[over] = _starts(track, len(over), seats, rng), _hastes(len(over), seats, rng)
            for name, values in vars(fresh).items():
                getattr(standing, name)[over] = values
            inputs.reshape(races, seats, -1)[over] = _inputs(track, fresh, hastes[over]).reshape(len(over), seats, -1)
        on_step()
    return learner.network()


def _starts(track: Track, races: int, seats: int, rng: np.random.RandomState) -> Standing:
    """Half of them start on the way, so that the races are soon out of step, and the end is met from the first."""
    pace = (seats + 1) / 2
    length = min(track.max_rounds, int(track.star / pace) + 1)
    to_go = rng.randint(1, min(length, _ROUNDS_THAT_MATTER) + 1, races)
    rounds = np.where(rng.rand(races) < 0.5, 0, length - to_go)
    scatter = rng.normal(0, pace * np.sqrt(rounds[:, None] / 4), (races, seats))
    tokens = np.rint(rounds[:, None] * pace + scatter).clip(0, track.star).astype(np.int64)
    positions = rng.rand(races, seats).argsort(axis=1)
    return Standing(tokens, positions, rounds, np.zeros(races, bool), np.zeros_like(tokens))


def _hastes(races: int, seats: int, rng: np.random.RandomState) -> Floats:
    racing = 0.95 - 1.2 * rng.rand(races, seats) ** 3
    stalling = np.where(
        rng.rand(races, seats) < 0.5, rng.uniform(-0.9, racing), racing + rng.normal(0, 0.15, racing.shape)
    )
    return np.stack([racing, stalling], axis=-1)


def _inputs(track: Track, standing: Standing, hastes: Floats) -> Inputs:
    """A row for each player of each standing."""
    tokens, positions = np.minimum(standing.tokens, track.star), standing.positions
    seats, squares = tokens.shape[1], min(track.star + 1, _SQUARES_TOLD_APART)
    rival = best_of_others(tokens)
    left = track.star - np.maximum(tokens, rival)
    rounds_left = np.minimum(1 + left * 2 / (seats + 1), track.max_rounds - standing.rounds[:, None]).clip(1)
    spread = seats * np.sqrt(rounds_left) / 2
    figures = [
        (tokens - rival) / spread / 2,
        (tokens - _mean_of_others(tokens)) / spread / 2,
        1 / rounds_left,
        2 * hastes[..., 0] / np.sqrt(rounds_left),
        positions == 0,
        positions / (seats - 1),
        *np.moveaxis(hastes, -1, 0),
        *np.moveaxis(_mean_of_others(hastes), -1, 0),
    ]
    marks = np.eye(squares, dtype=np.int8) * np.int8(UNIT)
    own, rivals = (marks[np.minimum(track.star - at, squares - 1)] for at in (tokens, rival))
    return np.concatenate([as_inputs(np.stack(figures, axis=-1)), own, rivals], axis=-1).reshape(tokens.size, -1)


def _mean_of_others(values: Floats | Integers) -> Floats:
    return np.asarray((values.sum(axis=1, keepdims=True) - values) / (values.shape[1] - 1))


def _chances_of_being_ahead(outputs: Floats, standing: Standing) -> Floats:
    """By row, player and other player."""
    strengths, precedence = outputs.reshape(standing.tokens.shape), standing.precedence[standing.over]
    chances: Floats = (1 + np.tanh((strengths[:, :, None] - strengths[:, None]) / 2)) / 2
    chances[standing.over] = (1 + np.sign(precedence[:, :, None] - precedence[:, None])) / 2
    return chances
