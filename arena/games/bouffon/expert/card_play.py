"""Score each legal action of many decisions at once, with a card network.

The network sees the position after an action, and everyone's wishes. It predicts how likely each holder is to get each
macaron that is left. It never sees the board, so it suits every board.

A holder is a player who still holds cards. There is one network for each number of holders.
"""

import numpy as np

from arena.games.bouffon import encoding
from arena.games.bouffon.learning.arrays import INPUT_SCALE, Floats, Inputs, Integers, as_inputs, at_least
from arena.games.bouffon.learning.limits import VALUES
from arena.games.bouffon.learning.macaron_values import wishes_of
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.rules import JOKER, MAX_PLAY, MAX_PLAYERS, Rules

# These are the parts of an observation, of a seat and of a seat's memory. See docs/reference/encoding.md.
_HAND = slice(0, 11)
_TOP_SIZE = slice(22, 26)
_TOP_VALUE = slice(26, 36)
_DRAWN = slice(36, 37)
_SEATS = slice(39, 103)
_MEMORY = slice(151, 199)
_CARDS_HELD = 1
_POSITION = 2
_TOP_AND_TURN = slice(5, 7)
_HIGHEST_CEILING = 0
_SECOND_CEILING = 1

_PROBABILITY_STEPS = 2**16


class Choices:
    """These are the legal actions of some decisions that have the same number of holders, as a network's inputs."""

    def __init__(self, rules: Rules, observations: Floats, masks: Inputs, values: Floats) -> None:
        """Take a row for each decision.

        The observations include the memory. `values` comes from `macaron_values`, with the holders listed by position.
        """
        self.decisions, self.actions = np.nonzero(masks.view(bool))
        """Each legal action has the row of its decision, and its number."""
        count, holders = values.shape[:2]
        seats = observations[:, _SEATS].reshape(count, MAX_PLAYERS, -1)
        is_holder = seats[..., _CARDS_HELD] > 0
        seats = seats[is_holder].reshape(count, holders, -1)
        memory = observations[:, _MEMORY].reshape(count, MAX_PLAYERS, -1)[is_holder].reshape(count, holders, -1)

        # An observation lists the players clockwise from the one who decides, so the values are turned to match.
        self.clockwise = (np.arange(holders) - seats[..., _POSITION].argmin(axis=1)[:, None]) % holders
        """This has each holder's index in `values`, starting with the one who decides."""
        rows = np.arange(count)[:, None]
        wishes = wishes_of(values)[rows, self.clockwise]
        self._own_values = values[rows, self.clockwise, :, self.clockwise[:, :1]].reshape(count, -1)
        """This is what it is worth to the one who decides that each holder gets each macaron."""

        # This holder leads if a trick's winner has no cards left.
        leads_next = self.clockwise == (0 if rules.orphan_lead == "first_position" else holders - 1)
        self.shared_inputs = np.hstack(
            [_holder_inputs(rules, seats, memory, wishes, leads_next), _trick_inputs(rules, observations)]
        )
        self.action_inputs = _action_inputs(rules, observations, self.decisions, self.actions)

    def predictions(self, network: Network) -> Floats:
        """Return, for each legal action, the probability that each holder gets each macaron."""
        first, *later = network.layers
        width = self.action_inputs.shape[1]
        sums = self.action_inputs.astype(first.dtype) @ first[:width]
        # All the actions of a decision share these inputs, so their part of the first layer is computed only once.
        sums += (self.shared_inputs.astype(first.dtype) @ first[width:-1] + first[-1] * INPUT_SCALE)[self.decisions]
        for layer in later:
            sums = np.maximum(sums, 0, dtype=layer.dtype) @ layer[:-1] + layer[-1] * INPUT_SCALE
        return np.asarray(sums / INPUT_SCALE)

    def scores(self, predictions: Floats) -> Floats:
        """Return what each action is worth to the player who decides, by decision and action number."""
        # With whole numbers, the sums are exact, and so every processor makes the same choice.
        values = self._own_values - np.floor(self._own_values.mean(axis=1, keepdims=True))
        scores = np.einsum("ao,ao->a", np.rint(predictions * _PROBABILITY_STEPS), values[self.decisions])
        by_action = np.full((len(values), self.actions.max() + 1), -np.inf)
        by_action[self.decisions, self.actions] = scores / _PROBABILITY_STEPS
        return by_action

    def best(self, predictions: Floats) -> Integers:
        """Return, for each decision, the index of the action that is worth most to the player who decides."""
        return np.flatnonzero(self.actions == self.scores(predictions).argmax(axis=1)[self.decisions])


def _holder_inputs(rules: Rules, seats: Floats, memory: Floats, wishes: Floats, leads_next: Floats) -> Inputs:
    """Describe each holder by what everyone knows about them. A network learns faster from flags than from numbers."""
    cards_held = np.rint(seats[..., _CARDS_HELD] * (2 * rules.hand_size))
    ceilings = np.rint(memory * VALUES)
    return as_inputs(
        at_least(cards_held, 2, 8),
        at_least(ceilings[..., _HIGHEST_CEILING], 4, VALUES),
        at_least(ceilings[..., _SECOND_CEILING], 7, VALUES),
        memory,
        seats[..., _TOP_AND_TURN],
        leads_next[..., None],
        2 * wishes,
        wishes[..., :-1] > wishes[..., 1:],  # Is each macaron better than the next?
    ).reshape(len(seats), -1)


def _trick_inputs(rules: Rules, observations: Floats) -> Inputs:
    rulings = np.full((len(observations), 2), (not rules.must_beat, rules.trick != "one_lap"))
    return as_inputs(observations[:, _TOP_SIZE], observations[:, _DRAWN], rulings)


def _action_inputs(rules: Rules, observations: Floats, decisions: Integers, actions: Integers) -> Inputs:
    """Describe the player's hand and the top play, as they are after each action."""
    value, size, jokers = encoding.PLAYS_BY_NUMBER[actions].T
    copies = np.array([rules.jokers] + [rules.copies] * VALUES)
    # The hands have a row for each card, and a column for each action. NumPy is faster along the long axis.
    hands = np.rint(observations[:, _HAND] * copies).astype(np.int8)[decisions].T.copy()
    hands[JOKER] -= jokers
    hands[value, np.arange(len(actions))] -= size - jokers
    held = hands[1:] > 0
    top_size = np.where(size, size, observations[:, _TOP_SIZE].argmax(axis=1)[decisions] + 1)
    top_value = np.where(size, value, observations[:, _TOP_VALUE].argmax(axis=1)[decisions] + 1)
    flags = [
        hands >= 1,
        hands >= 2,
        hands >= 3,
        np.logical_or.accumulate(held),  # Is there a card of this value or lower?
        np.logical_or.accumulate(held[::-1]),  # Is there a card of this value or higher?
        hands.sum(axis=0) >= np.arange(1, 11)[:, None],
        held.sum(axis=0) >= np.arange(1, 7)[:, None],
        top_size >= np.arange(2, MAX_PLAY + 1)[:, None],
        top_value >= np.arange(2, VALUES + 1)[:, None],
        [actions == encoding.PASS_NUMBER, actions == encoding.DRAW_NUMBER],
    ]
    return np.asarray(np.concatenate(flags).T * np.int8(INPUT_SCALE))
