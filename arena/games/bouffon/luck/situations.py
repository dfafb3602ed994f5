"""Deals and draws as the card networks see them. There is a network for each number of players who still hold cards."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.luck.arrays import Flags, Inputs, Integers, as_inputs, at_least, by_row
from arena.games.bouffon.luck.habits import read_habits
from arena.games.bouffon.luck.hands import PACKED_CARDS, VALUES, Hands
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.track import Track
from arena.games.bouffon.rules import MAX_PLAY


@dataclass(frozen=True)
class Situations:
    """A row for each. A column is a slot: the players who hold cards, clockwise from the one whose turn it is."""

    rounds: Integers
    players: Integers
    hands: Integers
    top_size: Integers
    top_value: Integers
    context: Inputs
    """All but the hands."""

    def hands_after_drawing(self, cards: Integers) -> Integers:
        hands = self.hands.copy()
        hands[:, 0] += np.array(PACKED_CARDS)[cards]
        return hands

    def hand_inputs(self, hands: Integers) -> Inputs:
        """For some hands in each situation."""
        return Hands(hands).inputs(self.top_size[:, None], self.top_value[:, None])

    def inputs(self, hands: Integers) -> Inputs:
        """With these hands: those of all the slots, or of the last ones."""
        return np.hstack([self.hand_inputs(hands).reshape(len(hands), -1), self.context])


class Scene:
    """Nothing in a situation comes from later events. If it did, luck would no longer average 0."""

    def __init__(self, history: History, track: Track) -> None:
        self.history = history
        self._urges = track.urges(history.rounds.tokens)
        self.habits = read_habits(history, self._urges)

    def deals(self) -> Situations:
        rounds = self.history.rounds
        rows, nothing = np.arange(len(rounds.game)), np.zeros_like(rounds.game)
        nobody = np.zeros(rounds.order.shape, bool)
        context = self._context(rows, rounds.first_choice, rounds.order, ~nobody, nobody, nothing, nothing)
        return Situations(rows, rounds.order, by_row(rounds.hands, rounds.order), nothing, nothing, context)

    def draws(self) -> Iterator[tuple[Integers, Situations]]:
        """For each number of holders: which draws, and their situations before the card comes."""
        holders = (self.history.draws.hands > 0).sum(axis=1)
        for count in np.unique(holders).tolist():
            which = np.flatnonzero(holders == count)
            yield which, self._before_draws(which, count)

    def _before_draws(self, which: Integers, holders: int) -> Situations:
        draws, choices = self.history.draws, self.history.choices
        choice, hands = draws.choice[which], draws.hands[which]
        rounds, seats = choices.round[choice], hands.shape[1]
        positions = self.history.rounds.order.argsort(axis=1)[rounds]
        clockwise = (positions - by_row(positions, choices.player[choice, None])) % seats
        players = np.where(hands > 0, clockwise, seats).argsort(axis=1)[:, :holders]
        to_act = by_row(clockwise, players) < by_row(clockwise, draws.closer[which, None])
        on_top = players == draws.top_player[which, None]
        top_size, top_value = choices.top_size[choice], choices.top_value[choice]
        context = self._context(rounds, choice, players, to_act, on_top, top_size, top_value)
        return Situations(rounds, players, by_row(hands, players), top_size, top_value, context)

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
        all_rounds, running = self.history.rounds, self.habits.running_haste
        seats, holders = all_rounds.order.shape[1], players.shape[1]
        habits = self.habits.before_round[rounds[:, None], players]
        urge = by_row(self._urges[rounds, seats - holders], players)
        next_urge = by_row(self._urges[rounds, min(seats - holders + 1, seats - 2)], players)
        haste_now = by_row(running[choice] - running[all_rounds.first_choice[rounds]], players)
        positions = by_row(all_rounds.order.argsort(axis=1)[rounds], players)
        by_slot = [
            to_act,
            on_top,
            positions == positions.min(axis=1, keepdims=True),  # They lead when a trick's winner has gone out.
            urge < 0,
            next_urge < 0,
            urge.clip(-6, 6) / 4,
            np.where(urge < 0, habits[..., 1], habits[..., 0]),
            haste_now.clip(-2, 2) / 2,
        ]
        return as_inputs(
            np.stack(by_slot, axis=-1).reshape(len(rounds), -1),
            habits.reshape(len(rounds), -1),
            at_least(top_size, 1, MAX_PLAY),
            at_least(top_value, 2, VALUES),
            np.stack([2 / (1 + all_rounds.number[rounds]), ~on_top.any(axis=1) & (top_size > 0)], axis=1),
        )
