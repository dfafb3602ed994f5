"""Train the networks that predict how a round ends. There is one for each number of players who still hold cards."""

from pathlib import Path

import numpy as np

from arena.games.bouffon.learning.arrays import take_by_row
from arena.games.bouffon.learning.network import Network, NetworkTrainer
from arena.games.bouffon.learning.track import Track
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.outcomes import actual_outcomes, outcome_probabilities
from arena.games.bouffon.luck.situations import SituationBuilder
from arena.games.bouffon.rules import Rules
from tools.train_luck import sparring

GAMES_PER_BATCH = 500
_EXAMPLES_PER_STEP = 1024
_LEARNING_RATE = 3e-3
_DECAY = 0.1


def has_examples(folder: Path, seats: int, batch: int) -> bool:
    last_file_of_batch = folder / f"{seats}-{seats}-{batch}-{seats - 1}.npy"
    return last_file_of_batch.exists()


def write_examples(folder: Path, seats: int, batch: int) -> None:
    """Play a batch of games, and write one file of examples for each number of players who still hold cards.

    A row is one deal or one draw. It has the network's inputs, and then the macaron that each of those players got.
    """
    rules = Rules()
    first_seed = (seats * 10**5 + batch) * GAMES_PER_BATCH
    history = read_history(
        (sparring.play(rules, seats, first_seed + game) for game in range(GAMES_PER_BATCH)), seats, rules
    )
    builder = SituationBuilder(history, Track(rules))
    deals = builder.deals()
    groups = [(deals, deals.hands)]
    for indices, draws in builder.draws():
        groups.append((draws, draws.hands_after_drawing(history.draws.card[indices])))
    for number, (situations, hands) in enumerate(groups):
        holders = hands.shape[1]
        macarons = take_by_row(history.rounds.macarons[situations.rounds], situations.players) - (seats - holders)
        examples = np.hstack([situations.inputs(hands), macarons.astype(np.int8)])
        np.save(folder / f"{holders}-{seats}-{batch}-{number}.npy", examples)


def train(folder: Path, holders: int, widths: tuple[int, ...], steps: int) -> Network:
    examples = np.concatenate([np.load(path) for path in sorted(folder.glob(f"{holders}-*.npy"))])
    rng = np.random.RandomState(holders)
    output_count = actual_outcomes(examples[:1, -holders:]).shape[1]
    trainer = NetworkTrainer([examples.shape[1] - holders, *widths, output_count], _LEARNING_RATE, _DECAY, rng)
    order = np.empty(0, int)
    for step in range(1, steps + 1):
        if len(order) < _EXAMPLES_PER_STEP:
            order = rng.permutation(len(examples))
        batch, order = examples[order[:_EXAMPLES_PER_STEP]], order[_EXAMPLES_PER_STEP:]
        probabilities = outcome_probabilities(trainer.outputs(batch[:, :-holders]), holders)
        trainer.learn(probabilities - actual_outcomes(batch[:, -holders:]), step / steps)
    return trainer.network()
