"""Play rounds between copies of the expert, and train its card networks on them by temporal differences."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arena.games.bouffon import encoding
from arena.games.bouffon.expert.card_play import Choices
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.learning.arrays import Flags, Floats, Inputs, Integers, take_by_row
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.learning.track import BoardStates
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.view import DIALECT
from arena.rl.batch import START
from arena.rl.compiling import compiled_for_python
from arena.rl.macaron_cache import MacaronCache
from arena.rl.observing import write_mask, write_observation
from arena.rl.records import Records, game_records, rules_record
from arena.rl.simulator import apply_action, start_game

_TD_LAMBDA = 0.4
"""A target takes this share from the next target, and the rest from the next prediction."""


@dataclass(frozen=True)
class Turns:
    """These are decisions that were made at the same step, in different games with the same number of holders."""

    games: Integers
    holders: Integers
    """These are the players who hold cards, clockwise from the one who decides."""
    inputs: Inputs
    """These are the network's inputs for the action that was played."""
    best_predictions: Floats
    explored: Flags
    """The action was chosen at random, so what followed says nothing about the best action."""


def input_count(holders: int) -> int:
    """Return how many inputs the card network for this many holders has."""
    state = Bouffon({}).start(holders, b"")
    view = DIALECT.view(state.view(0))
    view.rules = state.rules
    observation, mask = encoding.observation(view, memory=True), encoding.action_mask(view, state.legal())
    choices = Choices(state.rules, observation[None], mask[None], np.zeros((1, holders, holders, holders)))
    return choices.action_inputs.shape[1] + choices.shared_inputs.shape[1]


def play_rounds(
    rules: Rules,
    table: BoardTable,
    boards: BoardStates,
    networks: Mapping[int, Network],
    exploration: float,
    rng: np.random.Generator,
) -> tuple[list[Turns], Integers]:
    """Play one round on each board. Return the turns, and the positions of the players in macaron order."""
    count, seats = boards.tokens.shape
    games = game_records(rules, count, seats, rng)
    record = rules_record(rules)
    record["max_rounds"] = 1
    observations = np.empty((count, encoding.observation_size(rules, memory=True)), np.float32)
    masks = np.empty((count, encoding.action_count(rules)), np.int8)
    rows = np.arange(count)
    _step_in_round(games, record, rows, np.full(count, START), observations, masks)
    games["tokens"][rows[:, None], boards.positions] = boards.tokens
    cache = MacaronCache(table, games)
    turns = []
    while len(rows := rows[~games["is_moving"][rows]]):
        actions = np.empty(len(rows), np.int64)
        for group, values in cache.by_holders(rows):
            group_rows = rows[group]
            choices = Choices(rules, observations[group_rows], masks[group_rows], values)
            predictions = choices.predictions(networks[values.shape[1]])
            best = choices.best(predictions)
            counts = np.bincount(choices.decisions)
            any_action = counts.cumsum() - 1 - rng.integers(counts)
            played = np.where(rng.random(len(group)) < exploration, any_action, best)
            actions[group] = choices.actions[played]
            holders = np.nonzero(games["hand_sizes"][group_rows])[1].reshape(len(group), -1)
            clockwise = take_by_row(holders, choices.clockwise)
            inputs = np.hstack([choices.action_inputs[played], choices.shared_inputs])
            turns.append(Turns(group_rows, clockwise, inputs, predictions[best], played != best))
        _step_in_round(games, record, rows, actions, observations, masks)
    return turns, games["finished"][:, :seats].astype(np.int64)


def examples_by_holders(turns: list[Turns], finished: Integers) -> dict[int, tuple[Inputs, Floats]]:
    """Return the inputs and the targets for each card network.

    A turn's target comes from the same player's next turn, since the others' predictions do not know this hand.
    """
    seats = finished.shape[1]
    outcomes = (finished[:, None] == np.arange(seats)[:, None]).astype(np.float32)
    next_targets = np.repeat(outcomes[:, None], seats, axis=1)  # The axes are game, observer, player and macaron.
    inputs, targets = defaultdict(list), defaultdict(list)
    for turn in reversed(turns):
        holders = turn.holders.shape[1]
        cells = turn.games[:, None], turn.holders[:, :1], turn.holders, slice(seats - holders, None)
        target = next_targets[cells]
        inputs[holders].append(turn.inputs)
        targets[holders].append(target.reshape(len(target), -1))
        predicted = turn.best_predictions.reshape(target.shape)
        next_targets[cells] = predicted + _TD_LAMBDA * ~turn.explored[:, None, None] * (target - predicted)
    return {holders: (np.concatenate(inputs[holders]), np.concatenate(targets[holders])) for holders in inputs}


@compiled_for_python
def _step_in_round(
    games: Records, rules: Records, rows: Integers, actions: Integers, observations: Floats, masks: Inputs
) -> None:
    """Play an action in each of these games, and then the forced ones, but not beyond the round's last card."""
    for index, row in enumerate(rows):
        game = games[row]
        if actions[index] == START:
            start_game(game, rules[0])
        else:
            apply_action(game, rules[0], actions[index])
        while game.legal_count == 1 and not game.is_moving:
            apply_action(game, rules[0], np.int64(game.legal[0]))
        if not game.is_moving:
            write_observation(game, rules[0], observations[row])
            write_mask(game, masks[row])
