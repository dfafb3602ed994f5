"""Teaches a network, for each number of holders, how the round will end."""

from pathlib import Path

import numpy as np

from arena.games.bouffon.luck.arrays import by_row
from arena.games.bouffon.luck.ends import came_true, odds_from
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.network import Learner, Network
from arena.games.bouffon.luck.situations import Scene
from arena.games.bouffon.luck.track import Track
from arena.games.bouffon.rules import Rules
from tools.train_luck import sparring

GAMES_A_BATCH = 500
_EXAMPLES_A_STEP = 1024
_RATE, _DECAY = 3e-3, 0.1


def has_examples(folder: Path, seats: int, batch: int) -> bool:
    return (folder / f"{seats}-{seats}-{batch}-{seats - 1}.npy").exists()  # The last of its files.


def write_examples(folder: Path, seats: int, batch: int) -> None:
    """A file for each number of holders. A row is a deal or a draw: its inputs, then each slot's macaron."""
    rules, first = Rules(), (seats * 10**5 + batch) * GAMES_A_BATCH
    history = read_history((sparring.play(rules, seats, first + game) for game in range(GAMES_A_BATCH)), seats, rules)
    scene = Scene(history, Track(rules))
    found = [(deals := scene.deals(), deals.hands)]
    for which, draws in scene.draws():
        found.append((draws, draws.hands_after_drawing(history.draws.card[which])))
    for number, (situations, hands) in enumerate(found):
        holders = hands.shape[1]
        macarons = by_row(history.rounds.macarons[situations.rounds], situations.players) - (seats - holders)
        examples = np.hstack([situations.inputs(hands), macarons.astype(np.int8)])
        np.save(folder / f"{holders}-{seats}-{batch}-{number}.npy", examples)


def train(folder: Path, holders: int, widths: tuple[int, ...], steps: int) -> Network:
    examples = np.concatenate([np.load(path) for path in sorted(folder.glob(f"{holders}-*.npy"))])
    rng = np.random.RandomState(holders)
    ends = came_true(examples[:1, -holders:]).shape[1]
    learner = Learner([examples.shape[1] - holders, *widths, ends], steps, _RATE, _DECAY, rng)
    order = np.empty(0, int)
    for _ in range(steps):
        if len(order) < _EXAMPLES_A_STEP:
            order = rng.permutation(len(examples))
        batch, order = examples[order[:_EXAMPLES_A_STEP]], order[_EXAMPLES_A_STEP:]
        odds = odds_from(learner.outputs(batch[:, :-holders]), holders)
        learner.learn(odds - came_true(batch[:, -holders:]))
    return learner.network()
