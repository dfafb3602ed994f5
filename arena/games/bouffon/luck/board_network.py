"""Estimate each player's result from the state of the board. This board network is fitted to each board.

It learns from races in which no card is played. Each round's macarons are drawn at random, with about the same odds as
in real games. A player's haste, from -1 to 1, is how much they hurry to go out.
"""

from collections.abc import Callable

import numpy as np

from arena.games.bouffon.learning.arrays import INPUT_SCALE, Floats, Inputs, Integers, as_inputs
from arena.games.bouffon.learning.network import Network, NetworkTrainer
from arena.games.bouffon.learning.track import BoardStates, Track, best_of_others, random_starts

_MAX_DISTINCT_SQUARES = 64
"""This many squares before the star each have their own input. Further back, mostly the gaps matter."""
_PLAYERS_PER_STEP = 512
_LEARNING_RATE = 8e-3

# Leading the first trick and haste add this much to the log-odds of going out before another player. The values were
# measured in games between the players of tools/train_luck.
_LEADING_LOG_ODDS = 0.25
_HASTE_LOG_ODDS = 0.9


def expected_results(network: Network, track: Track, boards: BoardStates, hastes: Floats) -> Floats:
    """Return the expected results, from 0 to 1, by row and player.

    `hastes` has two values for each row and player: their haste when the board rewards racing, and when it rewards
    stalling.
    """
    ahead = _chances_of_being_ahead(network.outputs(_board_inputs(track, boards, hastes)), boards)
    return np.asarray((np.einsum("rij->ri", ahead) - 0.5) / (ahead.shape[1] - 1))


def fit_board_network(track: Track, seats: int, steps: int, on_step: Callable[[], object]) -> Network:
    """Train a board network for this track and table size.

    Many races run side by side. At each step, the value of every board is moved towards that of the board a round
    later.
    """
    rng = np.random.RandomState(seats)
    races = _PLAYERS_PER_STEP // seats
    boards = random_starts(track, races, seats, rng)
    hastes = _random_hastes(races, seats, rng)
    inputs = _board_inputs(track, boards, hastes)
    widths = (96, 48) if seats == 2 else (32, 16)  # At a larger table, the cards are the hard part to predict.
    trainer = NetworkTrainer([inputs.shape[1], *widths, 1], _LEARNING_RATE, 0.01, rng)
    for step in range(1, steps + 1):
        racing = track.racing_gains(boards.tokens)[:, 0] >= 0
        pace = _HASTE_LOG_ODDS * np.where(racing, hastes[..., 0], hastes[..., 1]) + _LEADING_LOG_ODDS * (
            boards.positions == 0
        )
        finished = np.argsort(-rng.gumbel(pace), axis=1)
        after = track.after_round(boards.tokens, boards.rounds + 1, finished)
        inputs_after = _board_inputs(track, after, hastes)
        target = _chances_of_being_ahead(trainer.outputs(inputs_after), after)
        errors = _chances_of_being_ahead(trainer.outputs(inputs), boards) - target
        trainer.learn(np.einsum("rij->ri", errors).reshape(-1, 1), step / steps)
        boards = after
        inputs = inputs_after
        over = np.flatnonzero(after.over)
        if len(over):
            restarted = random_starts(track, len(over), seats, rng)
            hastes[over] = _random_hastes(len(over), seats, rng)
            for name, values in vars(restarted).items():
                getattr(boards, name)[over] = values
            inputs.reshape(races, seats, -1)[over] = _board_inputs(track, restarted, hastes[over]).reshape(
                len(over), seats, -1
            )
        on_step()
    return trainer.network()


def _random_hastes(races: int, seats: int, rng: np.random.RandomState) -> Floats:
    racing = 0.95 - 1.2 * rng.rand(races, seats) ** 3
    stalling = np.where(
        rng.rand(races, seats) < 0.5, rng.uniform(-0.9, racing), racing + rng.normal(0, 0.15, racing.shape)
    )
    return np.stack([racing, stalling], axis=-1)


def _board_inputs(track: Track, boards: BoardStates, hastes: Floats) -> Inputs:
    """Return the network's inputs, with a row for each player of each board."""
    tokens = np.minimum(boards.tokens, track.star)
    positions = boards.positions
    seats = tokens.shape[1]
    squares = min(track.star + 1, _MAX_DISTINCT_SQUARES)
    best_opponent = best_of_others(tokens)
    squares_left = track.star - np.maximum(tokens, best_opponent)
    rounds_left = np.minimum(1 + squares_left * 2 / (seats + 1), track.max_rounds - boards.rounds[:, None]).clip(1)
    spread = seats * np.sqrt(rounds_left) / 2
    features = [
        (tokens - best_opponent) / spread / 2,
        (tokens - _mean_of_others(tokens)) / spread / 2,
        1 / rounds_left,
        2 * hastes[..., 0] / np.sqrt(rounds_left),
        positions == 0,
        positions / (seats - 1),
        *np.moveaxis(hastes, -1, 0),
        *np.moveaxis(_mean_of_others(hastes), -1, 0),
    ]
    one_hot = np.eye(squares, dtype=np.int8) * np.int8(INPUT_SCALE)
    own_square = one_hot[np.minimum(track.star - tokens, squares - 1)]
    opponent_square = one_hot[np.minimum(track.star - best_opponent, squares - 1)]
    inputs = np.concatenate([as_inputs(np.stack(features, axis=-1)), own_square, opponent_square], axis=-1)
    return inputs.reshape(tokens.size, -1)


def _mean_of_others(values: Floats | Integers) -> Floats:
    return np.asarray((values.sum(axis=1, keepdims=True) - values) / (values.shape[1] - 1))


def _chances_of_being_ahead(outputs: Floats, boards: BoardStates) -> Floats:
    """Return the probability that one player finishes ahead of another, by row, player and other player."""
    strengths = outputs.reshape(boards.tokens.shape)
    precedence = boards.precedence[boards.over]
    chances: Floats = (1 + np.tanh((strengths[:, :, None] - strengths[:, None]) / 2)) / 2
    chances[boards.over] = (1 + np.sign(precedence[:, :, None] - precedence[:, None])) / 2
    return chances
