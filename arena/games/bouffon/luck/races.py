"""Fit the board network to another board, on races in which no card is played.

Each round's macarons are drawn at random, with about the same odds as in real games between players with these hastes.
"""

from collections.abc import Callable

import numpy as np

from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network, NetworkTrainer
from arena.games.bouffon.learning.track import random_starts
from arena.games.bouffon.luck.board_network import board_inputs, learn_from_round
from arena.games.bouffon.luck.wishes import BOTH_FAVOUR_RACING, BOTH_FAVOUR_STALLING

_PLAYERS_PER_STEP = 512
_LEARNING_RATE = 8e-3

# Leading the first trick and haste add this much to the log-odds of going out before another player. The values were
# measured between simple players, who gain less from leading than strong ones do.
_LEADING_LOG_ODDS = 0.25
_HASTE_LOG_ODDS = 0.9


def fit_board_network(table: BoardTable, seats: int, steps: int, on_step: Callable[[], object]) -> Network:
    """Run many races side by side, and learn from one round of each at every step."""
    track = table.track
    rng = np.random.RandomState(seats)
    races = _PLAYERS_PER_STEP // seats
    boards = random_starts(track, races, seats, rng)
    hastes = _random_hastes(races, seats, rng)
    inputs = board_inputs(table, boards, hastes)
    widths = (96, 48) if seats == 2 else (32, 16)  # At a larger table, the cards are the hard part to predict.
    trainer = NetworkTrainer([inputs.shape[1], *widths, 1], _LEARNING_RATE, 0.01, rng)
    for step in range(1, steps + 1):
        racing = track.racing_gains(boards.tokens)[:, 0] >= 0
        haste = np.where(racing, hastes[..., BOTH_FAVOUR_RACING], hastes[..., BOTH_FAVOUR_STALLING])
        pace = rng.gumbel(_HASTE_LOG_ODDS * haste + _LEADING_LOG_ODDS * (boards.positions == 0))
        after = track.after_round(boards.tokens, boards.rounds + 1, np.argsort(-pace, axis=1))
        inputs_after = board_inputs(table, after, hastes)
        learn_from_round(trainer, (boards, inputs), (after, inputs_after), step / steps)
        boards, inputs = after, inputs_after
        over = np.flatnonzero(after.over)
        if len(over):
            restarted = random_starts(track, len(over), seats, rng)
            hastes[over] = _random_hastes(len(over), seats, rng)
            for name, values in vars(restarted).items():
                getattr(boards, name)[over] = values
            new_inputs = board_inputs(table, restarted, hastes[over])
            inputs.reshape(races, seats, -1)[over] = new_inputs.reshape(len(over), seats, -1)
        on_step()
    return trainer.network()


def _random_hastes(races: int, seats: int, rng: np.random.RandomState) -> Floats:
    """Return each player's haste under each motive. The two mixed motives are rare, so their hastes say little."""
    racing = 0.95 - 1.2 * rng.rand(races, seats) ** 3
    stalling = np.where(
        rng.rand(races, seats) < 0.5, rng.uniform(-0.9, racing), racing + rng.normal(0, 0.15, racing.shape)
    )
    return np.stack([racing, *rng.uniform(-0.8, 0.8, (2, races, seats)), stalling], axis=-1)
