"""Train the card networks and the board networks on one pass of games after another."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np

from arena.games.bouffon.expert.weights import board_table
from arena.games.bouffon.learning.arrays import Floats, Inputs, Integers
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network, NetworkTrainer
from arena.games.bouffon.learning.track import BoardStates
from arena.games.bouffon.luck.board_network import board_inputs, learn_from_round
from arena.games.bouffon.luck.habits import HASTES
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.outcomes import outcome_count, outcome_probabilities, outcomes_per_softmax
from arena.games.bouffon.luck.situations import SituationBuilder
from arena.games.bouffon.rules import Rules
from tools.train_luck.examples import Examples, card_examples
from tools.train_luck.optimiser import RotatedAdam

CARD_WIDTHS = {2: (224, 128, 128, 64), 3: (160, 96, 96, 64), 4: (192, 128, 96, 64)}
LARGE_CARD_WIDTHS = (64, 64, 48)
"""These are the layer widths for each number of holders, and for any larger number. More would make luck slow."""
BOARD_WIDTHS = {2: (96, 48), 3: (48, 24), 4: (48, 24)}
LARGE_BOARD_WIDTHS = (32, 16)
BOARD_STEPS = {2: 200, 3: 60, 4: 80}
LARGE_BOARD_STEPS = 100
"""A board network takes this many steps in a pass that has games at its table size."""

_MAX_EXAMPLES_PER_STEP = 3072
_MIN_STEPS_PER_PASS = 24
_PLAYERS_PER_BOARD_STEP = 1024
_OFFSET_PENALTY = 1e-3
"""A softmax ignores an offset that its inputs share. Without a penalty, that offset drifts until training breaks."""


class Learner:
    def __init__(self, passes: int) -> None:
        self._passes = passes
        self._rng = np.random.RandomState(0)
        self._cards: dict[int, NetworkTrainer] = {}
        self._boards: dict[int, NetworkTrainer] = {}

    def card_networks(self) -> dict[int, Network]:
        return {holders: trainer.network() for holders, trainer in sorted(self._cards.items())}

    def board_networks(self) -> dict[int, Network]:
        return {seats: trainer.network() for seats, trainer in sorted(self._boards.items())}

    def learn(self, histories: Sequence[History], pass_number: int) -> dict[int, float]:
        """Learn from one pass, and return the loss of each card network in it."""
        examples = defaultdict(list)
        for history in histories:
            table = board_table(Rules(), history.rounds.tokens.shape[1])
            builder = SituationBuilder(history, table)
            self._learn_board(builder, table, pass_number)
            for holders, part in card_examples(builder, self._predict):
                examples[holders].append(part)
        losses = {}
        for holders, parts in sorted(examples.items()):
            inputs, targets = map(np.concatenate, zip(*parts, strict=True))
            losses[holders] = self._learn_cards(holders, (inputs, targets), pass_number)
        return losses

    def _predict(self, holders: int, inputs: Inputs) -> Floats:
        if holders not in self._cards:
            widths = [inputs.shape[1], *CARD_WIDTHS.get(holders, LARGE_CARD_WIDTHS), outcome_count(holders)]
            self._cards[holders] = NetworkTrainer(widths, 4e-3, 0.1, self._rng, RotatedAdam)
        return outcome_probabilities(self._cards[holders].unrounded_network().outputs(inputs), holders)

    def _learn_cards(self, holders: int, examples: Examples, pass_number: int) -> float:
        inputs, targets = examples
        trainer = self._cards[holders]
        steps = max(_MIN_STEPS_PER_PASS, ceil(len(inputs) / _MAX_EXAMPLES_PER_STEP))
        loss = 0.0
        for step, batch in enumerate(np.array_split(self._rng.permutation(len(inputs)), steps), 1):
            outputs = trainer.outputs(inputs[batch])
            probabilities = outcome_probabilities(outputs, holders)
            errors = probabilities - targets[batch] + _OFFSET_PENALTY * _offsets(outputs, holders)
            trainer.learn(errors, (pass_number + step / steps) / self._passes)
            loss -= float((targets[batch] * np.log(probabilities)).sum()) / len(inputs)
        return loss

    def _learn_board(self, builder: SituationBuilder, table: BoardTable, pass_number: int) -> None:
        rounds = builder.history.rounds
        seats = rounds.tokens.shape[1]
        boards = table.track.after_round(rounds.tokens, rounds.number, rounds.macarons.argsort(axis=1))
        inputs = board_inputs(table, boards, builder.habits.before_round[..., HASTES])
        width = inputs.shape[1]
        if seats not in self._boards:
            widths = [width, *BOARD_WIDTHS.get(seats, LARGE_BOARD_WIDTHS), 1]
            self._boards[seats] = NetworkTrainer(widths, 3e-3, 0.01, self._rng, RotatedAdam)

        def after(rows: Integers) -> tuple[BoardStates, Inputs]:
            selected = BoardStates(*(values[rows] for values in vars(boards).values()))
            return selected, inputs.reshape(-1, seats, width)[rows].reshape(-1, width)

        has_next_round = np.flatnonzero((rounds.number[1:] > 1) & ~boards.over[:-1])
        steps = BOARD_STEPS.get(seats, LARGE_BOARD_STEPS)
        for step in range(1, steps + 1):
            rows = self._rng.choice(has_next_round, _PLAYERS_PER_BOARD_STEP // seats)
            progress = (pass_number + step / steps) / self._passes
            learn_from_round(self._boards[seats], after(rows), after(rows + 1), progress)


def _offsets(outputs: Floats, holders: int) -> Floats:
    """Return, for each output, the mean of the outputs that go through the same softmax."""
    alternatives = outcomes_per_softmax(holders)
    return outputs.reshape(-1, alternatives).mean(axis=1).repeat(alternatives).reshape(outputs.shape)
