"""Compute what each outcome of a round is worth to each player.

The moves that follow the outcome are played, and the board network values the board that results. A holder is a player
who still holds cards. `outcomes.py` explains the outcomes.
"""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Integers, all_orders, take_by_row
from arena.games.bouffon.luck.board_network import BoardModel
from arena.games.bouffon.luck.habits import HASTES
from arena.games.bouffon.luck.outcomes import MAX_HOLDERS_FOR_ORDERS, order_indexes
from arena.games.bouffon.luck.situations import SituationBuilder, Situations


@dataclass(frozen=True)
class OutcomeValues:
    builder: SituationBuilder
    board: BoardModel

    def by_outcome(self, situations: Situations) -> Floats:
        """Return the expected results by situation, outcome and player.

        They are computed once for each round, with the holders in numerical order, and then rearranged into slots.
        """
        rounds, first, repeats = np.unique(situations.rounds, return_index=True, return_inverse=True)
        holding_players = np.sort(situations.players[first])
        holders = situations.players.shape[1]
        holder_in_slot = situations.players.argsort(axis=1).argsort(axis=1)
        if holders <= MAX_HOLDERS_FOR_ORDERS:
            results = self._results(rounds, holding_players, all_orders(holders))
            return np.asarray(results[repeats[:, None], order_indexes(holder_in_slot[:, all_orders(holders)])])
        by_holder = self._by_own_macaron(rounds, holding_players)
        return np.asarray(by_holder[repeats[:, None], holder_in_slot].reshape(len(repeats), holders**2, -1))

    def expected(self, situations: Situations, probabilities: Floats) -> Floats:
        """Return each player's expected result. The last two axes of `probabilities` are situation and outcome."""
        expected = np.einsum("...re,rep->...rp", probabilities, self.by_outcome(situations))
        if situations.players.shape[1] > MAX_HOLDERS_FOR_ORDERS:
            expected += self._baseline(situations)
        return np.asarray(expected)

    def _baseline(self, situations: Situations) -> Floats:
        """Return what `_by_own_macaron` leaves out because no card changes it.

        That is the mean result of the holders, and the results of the other players.
        """
        rounds, first, repeats = np.unique(situations.rounds, return_index=True, return_inverse=True)
        holding_players = np.sort(situations.players[first])
        results = self._results(rounds, holding_players, _balanced_orders(holding_players.shape[1])).mean(axis=1)
        np.put_along_axis(
            results, holding_players, take_by_row(results, holding_players).mean(axis=1, keepdims=True), axis=1
        )
        return np.asarray(results[repeats])

    def _by_own_macaron(self, rounds: Integers, holding_players: Integers) -> Floats:
        """Return what it is worth that a holder gets a macaron, by round, holder, macaron and player.

        Whatever that holder gains, the other holders lose in equal parts.
        """
        holders = holding_players.shape[1]
        orders = _balanced_orders(holders)
        results = self._results(rounds, holding_players, orders)
        gets_macaron = np.arange(holders)[:, None, None] == orders.T
        is_holder = holding_players[..., None] == np.arange(results.shape[2])
        holder_results = np.einsum("hmo,roh->rhm", gets_macaron / 2, results @ is_holder.transpose(0, 2, 1))
        shares = is_holder - is_holder.any(axis=1, keepdims=True) / holders
        return np.asarray(holder_results[..., None] * shares[:, :, None])

    def _results(self, rounds: Integers, holding_players: Integers, orders: Integers) -> Floats:
        """Return the expected results by round, order of the holders and player."""
        history = self.builder.history.rounds
        rows = np.repeat(rounds, len(orders))
        seats = history.tokens.shape[1]
        holders = holding_players.shape[1]
        already_out = history.macarons[rows].argsort(axis=1)[:, : seats - holders]
        finished = np.hstack([already_out, holding_players[:, orders].reshape(-1, holders)])
        after = self.board.table.track.after_round(history.tokens[rows], history.number[rows], finished)
        results = self.board.expected_results(after, self.builder.habits.before_round[rows, :, HASTES])
        return results.reshape(len(rounds), len(orders), seats)


def _balanced_orders(holders: int) -> Integers:
    """Return a few orders of the holders, in which each holder gets each macaron exactly twice."""
    rotations = (np.arange(holders)[:, None] + np.arange(holders)) % holders
    return np.vstack([rotations, rotations[:, ::-1]])
