"""Step many simulated games with one call from Python."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.bouffon.learning.arrays import Integers
from arena.rl.compiled_bots import choose_as_bot
from arena.rl.compiling import compiled, compiled_for_python
from arena.rl.observing import write_mask, write_observation
from arena.rl.records import NOBODY, Record, Records
from arena.rl.simulator import apply_action, start_game

CHOSEN_IN_PYTHON = -1
"""A seat has this in place of a compiled bot if its actions come from the caller."""
START = -1
"""This stands in for an action, and starts a new game."""

BITS_PER_WORD = 64

_MAX_ROUNDS_WITHOUT_A_CHOICE = 1_000_000


class StepOutput(NamedTuple):
    """These arrays have a row for each game."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    players: Integers
    """This player decides next."""
    ended: NDArray[np.bool_]
    results: NDArray[np.float32]
    """This is each player's result in a game that ended, from 1 for the first place to -1 for the last."""
    legal_bits: Integers
    """This has a bit for each legal action. Actions are checked against it, because the caller may change `masks`."""


@compiled_for_python
def first_illegal(legal_bits: Integers, rows: Integers, actions: Integers) -> int:
    """Return the index of the first action that its game does not allow, or -1 if all are legal."""
    for index, action in enumerate(actions):
        word, bit = divmod(action, BITS_PER_WORD)
        if not 0 <= word < legal_bits.shape[1] or not legal_bits[rows[index], word] >> bit & 1:
            return index
    return -1


@compiled_for_python
def step_games(
    games: Records, rules: Records, rows: Integers, actions: Integers, bots: Integers, output: StepOutput
) -> bool:
    """Play an action in each of these games, go on until the caller has to choose, and write the output's rows.

    `bots` has a compiled bot or CHOSEN_IN_PYTHON for each player, counted from the learner. Return False if the caller
    never gets a choice.
    """
    for index in range(len(rows)):
        row = rows[index]
        game = games[row]
        if actions[index] == START:
            start_game(game, rules[0])
        else:
            apply_action(game, rules[0], actions[index])
        rounds = 0
        while not _play_until_a_choice(game, rules[0], bots):
            if not output.ended[row]:  # A further game in the same step had no choice by the learner, and is left out.
                output.ended[row] = True
                for player in range(game.players):
                    output.results[row, player] = 1 - 2 * (game.places[player] - 1) / (game.players - 1)
            rounds += game.round
            if rounds > _MAX_ROUNDS_WITHOUT_A_CHOICE:
                return False
            game.learner = (game.learner + 1) % game.players
            start_game(game, rules[0])
        output.players[row] = game.player
        write_observation(game, rules[0], output.observations[row])
        write_mask(game, output.masks[row])
        _write_legal_bits(game, output.legal_bits[row])
    return True


@compiled_for_python
def observe_games(games: Records, rules: Records, rows: Integers, observations: NDArray[np.float32]) -> None:
    for index in range(len(rows)):
        write_observation(games[rows[index]], rules[0], observations[index])


@compiled
def _write_legal_bits(game: Record, words: Integers) -> None:
    for word in range(len(words)):
        words[word] = 0
    for index in range(game.legal_count):
        words[game.legal[index] // BITS_PER_WORD] |= 1 << game.legal[index] % BITS_PER_WORD


@compiled
def _play_until_a_choice(game: Record, rules: Record, bots: Integers) -> bool:
    """Play the forced actions and those of the compiled bots. Return False if the game ends."""
    while game.player != NOBODY:
        bot = bots[game.player - game.learner]  # A negative index counts from the end.
        if game.legal_count == 1:
            action = int(game.legal[0])
        elif bot == CHOSEN_IN_PYTHON:
            return True
        else:
            action = choose_as_bot(game, rules, bot)
        apply_action(game, rules, action)
    return False
