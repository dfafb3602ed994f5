"""Train builtin:expert by self-play, and write its weights into the package. Usage: python -m tools.train_expert

It needs the `rl` extra. Raise the expert's entry in `Bouffon.bot_versions` whenever the weights change.
"""

import argparse

import numpy as np
from multiprocess import Pool
from threadpoolctl import threadpool_limits

from arena.games.bouffon.expert.weights import CARD_WEIGHTS
from arena.games.bouffon.learning.arrays import Floats, Inputs, take_by_row
from arena.games.bouffon.learning.board_table import (
    BOARD_TABLE_WEIGHTS,
    BoardTable,
    BoardTableTrainer,
    encode_tables,
    fit_board_table,
)
from arena.games.bouffon.learning.network import Network, NetworkTrainer, encode_networks
from arena.games.bouffon.learning.track import Track
from arena.games.bouffon.rules import Rules
from tools.train_expert.self_play import examples_by_holders, input_count, play_rounds

JOBS = [((2, 2, 2, 3, 4, 4), 2048, 300), ((5, 6, 7, 8), 1024, 150)]
"""Each job has the table sizes that it takes in turn, the rounds that it plays at once, and its number of passes."""

OTHER_RULINGS = [
    {"must_beat": False},
    {"trick": "until_all_pass"},
    {"must_beat": False, "trick": "until_all_pass", "orphan_lead": "last_position"},
    {"hand_size": 7},
    {"deck": {"copies": 4, "jokers": 2}},
]
SHARE_OF_OTHER_RULINGS = 0.12

LAYER_WIDTHS = (192, 64)
EXAMPLES_PER_STEP = 512
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.02
WEIGHT_OF_OTHER_HOLDERS = 0.3
"""An error about another holder's macaron counts less than one about the player's own."""


def train(
    sizes: tuple[int, ...], rounds: int, passes: int, widths: tuple[int, ...] = LAYER_WIDTHS
) -> tuple[dict[int, Network], dict[int, BoardTable]]:
    """Return the card networks and the board tables for these table sizes."""
    rng = np.random.default_rng(sizes)
    random_state = np.random.RandomState(sizes)
    track = Track(Rules())
    table_trainers = {
        seats: BoardTableTrainer(fit_board_table(track, seats, 600, lambda: None), seats, rounds, random_state)
        for seats in sorted(set(sizes))
    }
    # A round also needs the networks for fewer holders, as the players go out.
    card_trainers = {
        holders: NetworkTrainer([input_count(holders), *widths, holders**2], LEARNING_RATE, WEIGHT_DECAY, random_state)
        for holders in range(2, max(sizes) + 1)
    }
    networks = {holders: trainer.unrounded_network() for holders, trainer in card_trainers.items()}
    for step, seats in enumerate(sizes * passes, 1):
        progress = step / (len(sizes) * passes)
        rulings = rng.choice(OTHER_RULINGS) if rng.random() < SHARE_OF_OTHER_RULINGS else {}
        table_trainer = table_trainers[seats]
        boards = table_trainer.boards
        exploration = 0.1 - 0.08 * progress
        turns, finished = play_rounds(Rules(rulings), table_trainer.table, boards, networks, exploration, rng)
        for holders, (inputs, targets) in examples_by_holders(turns, finished).items():
            learn_cards(card_trainers[holders], holders, inputs, targets, progress, rng)
        if not rulings and progress > 0.1:  # The first rounds are played too badly to learn the board from.
            finished_players = take_by_row(boards.positions.argsort(axis=1), finished)
            table_trainer.learn(finished_players, forgetting=0.05 * (1 - progress) ** 2, prior_visits=20)
        if step % 50 == 0:
            print(f"{min(sizes)} to {max(sizes)} seats: {progress:.0%}", flush=True)
    trained_networks = {holders: trainer.network() for holders, trainer in card_trainers.items()}
    return trained_networks, {seats: trainer.rounded_table() for seats, trainer in table_trainers.items()}


def learn_cards(
    trainer: NetworkTrainer, holders: int, inputs: Inputs, targets: Floats, progress: float, rng: np.random.Generator
) -> None:
    weights = np.repeat([1] + [WEIGHT_OF_OTHER_HOLDERS] * (holders - 1), holders).astype(np.float32)
    for batch in np.array_split(rng.permutation(len(inputs)), 1 + len(inputs) // EXAMPLES_PER_STEP):
        trainer.learn((trainer.outputs(inputs[batch]) - targets[batch]) * weights, progress)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    networks, tables = {}, {}
    with threadpool_limits(1), Pool(len(JOBS)) as pool:
        for job_networks, job_tables in pool.starmap(train, JOBS):
            networks |= {seats: job_networks[seats] for seats in job_tables}
            tables |= job_tables
    CARD_WEIGHTS.write_bytes(encode_networks(networks))
    BOARD_TABLE_WEIGHTS.write_bytes(encode_tables(tables))


if __name__ == "__main__":
    main()
