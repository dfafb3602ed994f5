"""Turn deals and draws into inputs for the card networks.

There is one card network for each number of holders, which are the players who still hold cards.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.learning.arrays import Flags, Inputs, Integers, as_inputs, at_least, take_by_row
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.limits import VALUES
from arena.games.bouffon.luck.habits import HASTES, read_habits
from arena.games.bouffon.luck.hands import PACKED_CARDS, Hands
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.wishes import read_wishes
from arena.games.bouffon.rules import MAX_PLAY


@dataclass(frozen=True)
class Situations:
    """These arrays describe deals or draws that have the same number of holders, with one row for each.

    A column is a slot. The slots are the holders, clockwise from the player whose turn it is.
    """

    rounds: Integers
    players: Integers
    hands: Integers
    top_size: Integers
    top_value: Integers
    context: Inputs
    """The context is all of the network's inputs except the hands."""

    def hands_after_drawing(self, cards: Integers) -> Integers:
        hands = self.hands.copy()
        hands[:, 0] += np.array(PACKED_CARDS)[cards]
        return hands

    def hand_inputs(self, hands: Integers) -> Inputs:
        """Return the inputs for these hands, which have one row for each situation."""
        return Hands(hands).inputs(self.top_size[:, None], self.top_value[:, None])

    def inputs(self, hands: Integers) -> Inputs:
        """Return the inputs for these hands, and then the context. The hands are for all slots, or the last ones."""
        return np.hstack([self.hand_inputs(hands).reshape(len(hands), -1), self.context])


class SituationBuilder:
    """A situation builder turns the deals and draws of a history into `Situations`.

    Nothing in a situation may come from later events. If it did, luck would not average 0.
    """

    def __init__(self, history: History, table: BoardTable) -> None:
        self.history = history
        self._wishes = read_wishes(history.rounds, table)
        self.habits = read_habits(history, self._wishes)

    def deals(self) -> Situations:
        rounds = self.history.rounds
        rows = np.arange(len(rounds.game))
        no_top = np.zeros_like(rounds.game)
        nobody = np.zeros(rounds.order.shape, bool)
        context = self._context(rows, rounds.first_choice, rounds.order, ~nobody, nobody, no_top, no_top)
        return Situations(rows, rounds.order, take_by_row(rounds.hands, rounds.order), no_top, no_top, context)

    def draws(self) -> Iterator[tuple[Integers, Situations]]:
        """Yield, for each number of holders, the indexes of its draws and their situations before the card comes."""
        holders = (self.history.draws.hands > 0).sum(axis=1)
        for count in np.unique(holders).tolist():
            draw_indexes = np.flatnonzero(holders == count)
            yield draw_indexes, self._before_draws(draw_indexes, count)

    def _before_draws(self, draw_indexes: Integers, holders: int) -> Situations:
        draws = self.history.draws
        choices = self.history.choices
        choice = draws.choice[draw_indexes]
        hands = draws.hands[draw_indexes]
        rounds = choices.round[choice]
        seats = hands.shape[1]
        positions = self.history.rounds.order.argsort(axis=1)[rounds]
        clockwise = (positions - take_by_row(positions, choices.player[choice, None])) % seats
        players = np.where(hands > 0, clockwise, seats).argsort(axis=1)[:, :holders]
        to_act = take_by_row(clockwise, players) < take_by_row(clockwise, draws.closer[draw_indexes, None])
        on_top = players == draws.top_player[draw_indexes, None]
        top_size, top_value = choices.top_size[choice], choices.top_value[choice]
        context = self._context(rounds, choice, players, to_act, on_top, top_size, top_value)
        return Situations(rounds, players, take_by_row(hands, players), top_size, top_value, context)

    def _context(
        self,
        rounds: Integers,
        choice: Integers,
        players: Integers,
        to_act: Flags,
        on_top: Flags,
        top_size: Integers,
        top_value: Integers,
    ) -> Inputs:
        all_rounds = self.history.rounds
        running_haste = self.habits.running_haste
        seats = all_rounds.order.shape[1]
        holders = players.shape[1]
        habits = self.habits.before_round[rounds[:, None], players]
        taken = seats - holders
        wishes = self._wishes.by_macaron[rounds[:, None], taken, players, taken:]
        for_others = self._wishes.for_others[rounds[:, None, None], taken, players[..., None], players[:, None]]
        motives = self._wishes.motives[rounds[:, None], taken, players]
        gain = self._wishes.squares_gained[rounds[:, None], taken, players]
        next_gain = self._wishes.squares_gained[rounds[:, None], min(taken + 1, seats - 2), players]
        haste_this_round = take_by_row(running_haste[choice] - running_haste[all_rounds.first_choice[rounds]], players)
        positions = take_by_row(all_rounds.order.argsort(axis=1)[rounds], players)
        by_slot = [
            to_act,
            on_top,
            positions == positions.min(axis=1, keepdims=True),  # This player leads if a trick's winner is out.
            gain < 0,
            next_gain < 0,
            gain.clip(-6, 6) / 4,
            np.take_along_axis(habits[..., HASTES], motives[..., None], axis=2)[..., 0],
            haste_this_round.clip(-2, 2) / 2,
        ]
        return as_inputs(
            np.stack(by_slot, axis=-1).reshape(len(rounds), -1),
            2 * wishes.reshape(len(rounds), -1),
            (wishes[..., :-1] > wishes[..., 1:]).reshape(len(rounds), -1),  # Is each macaron better than the next?
            for_others.reshape(len(rounds), -1),
            habits.reshape(len(rounds), -1),
            at_least(top_size, 1, MAX_PLAY),
            at_least(top_value, 2, VALUES),
            np.stack([2 / (1 + all_rounds.number[rounds]), ~on_top.any(axis=1) & (top_size > 0)], axis=1),
        )
