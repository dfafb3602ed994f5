"""Estimate each player's result from the state of the board, and from how the players have played so far.

The board table knows the odds between strong players. The board network corrects them for each player's hastes, which
say how much that player hurries to go out.
"""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.learning.arrays import INPUT_SCALE, Floats, Inputs, Integers, as_inputs
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network, NetworkTrainer
from arena.games.bouffon.learning.track import BoardStates, best_of_others

_MAX_DISTINCT_SQUARES = 64
"""This many squares before the star each have their own input. Further back, mostly the gaps matter."""


@dataclass(frozen=True)
class BoardModel:
    table: BoardTable
    network: Network

    def expected_results(self, boards: BoardStates, hastes: Floats) -> Floats:
        """Return the expected results, from 0 to 1, by row and player."""
        ahead = _chances_of_being_ahead(self.network.outputs(board_inputs(self.table, boards, hastes)), boards)
        return np.asarray((np.einsum("rij->ri", ahead) - 0.5) / (ahead.shape[1] - 1))


def learn_from_round(
    trainer: NetworkTrainer,
    before: tuple[BoardStates, Inputs],
    after: tuple[BoardStates, Inputs],
    progress: float,
) -> None:
    """Move the value of each board towards that of the board one round later. Each board comes with its inputs."""
    target, estimate = (_chances_of_being_ahead(trainer.outputs(inputs), boards) for boards, inputs in (after, before))
    trainer.learn(np.einsum("rij->ri", estimate - target).reshape(-1, 1), progress)


def board_inputs(table: BoardTable, boards: BoardStates, hastes: Floats) -> Inputs:
    """Return the network's inputs, with a row for each player of each board."""
    track = table.track
    tokens = np.minimum(boards.tokens, track.star)
    positions = boards.positions
    seats = tokens.shape[1]
    squares = min(track.star + 1, _MAX_DISTINCT_SQUARES)
    best_opponent = best_of_others(tokens)
    squares_left = track.star - np.maximum(tokens, best_opponent)
    rounds_left = np.minimum(1 + squares_left * 2 / (seats + 1), track.max_rounds - boards.rounds[:, None]).clip(1)
    spread = seats * np.sqrt(rounds_left) / 2
    advantage = 2 * table.expected_results(boards) - 1
    features = [
        (tokens - best_opponent) / spread / 2,
        (tokens - _mean_of_others(tokens)) / spread / 2,
        1 / rounds_left,
        2 * hastes[..., 0] / np.sqrt(rounds_left),
        positions == 0,
        positions / (seats - 1),
        2 * advantage,
        advantage / (1.25 - abs(advantage)),  # This grows faster near the ends, as log-odds do.
    ]
    one_hot = np.eye(squares, dtype=np.int8) * np.int8(INPUT_SCALE)
    own_square = one_hot[np.minimum(track.star - tokens, squares - 1)]
    opponent_square = one_hot[np.minimum(track.star - best_opponent, squares - 1)]
    numbers = as_inputs(np.stack(features, axis=-1), hastes, _mean_of_others(hastes))
    return np.concatenate([numbers, own_square, opponent_square], axis=-1).reshape(tokens.size, -1)


def _mean_of_others(values: Floats | Integers) -> Floats:
    return np.asarray((values.sum(axis=1, keepdims=True) - values) / (values.shape[1] - 1))


def _chances_of_being_ahead(outputs: Floats, boards: BoardStates) -> Floats:
    """Return the probability that one player finishes ahead of another, by row, player and other player."""
    strengths = outputs.reshape(boards.tokens.shape)
    precedence = boards.precedence[boards.over]
    chances: Floats = (1 + np.tanh((strengths[:, :, None] - strengths[:, None]) / 2)) / 2
    chances[boards.over] = (1 + np.sign(precedence[:, :, None] - precedence[:, None])) / 2
    return chances
