"""What each end of a round is worth to each player: the real moves that follow it, and then the worth of the board."""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.luck.arrays import Floats, Integers, by_row
from arena.games.bouffon.luck.ends import MOST_FOR_WHOLE_ORDERS, all_orders, number_of
from arena.games.bouffon.luck.habits import HASTES
from arena.games.bouffon.luck.network import Network
from arena.games.bouffon.luck.race import results_expected
from arena.games.bouffon.luck.situations import Scene, Situations
from arena.games.bouffon.luck.track import Track


@dataclass(frozen=True)
class Stakes:
    scene: Scene
    track: Track
    race: Network

    def of(self, situations: Situations) -> Floats:
        """By situation, end and player. It is worked out once a round, with the holders in numerical order."""
        rounds, first, repeats = np.unique(situations.rounds, return_index=True, return_inverse=True)
        holding, holders = np.sort(situations.players[first]), situations.players.shape[1]
        holder_in_slot = situations.players.argsort(axis=1).argsort(axis=1)
        if holders <= MOST_FOR_WHOLE_ORDERS:
            results = self._results(rounds, holding, all_orders(holders))
            return np.asarray(results[repeats[:, None], number_of(holder_in_slot[:, all_orders(holders)])])
        by_holder = self._by_own_macaron(rounds, holding)
        return np.asarray(by_holder[repeats[:, None], holder_in_slot].reshape(len(repeats), holders**2, -1))

    def expected(self, situations: Situations, odds: Floats) -> Floats:
        """Each player's result, given the odds of each situation's ends along the last two axes."""
        expected = np.einsum("...re,rep->...rp", odds, self.of(situations))
        if situations.players.shape[1] > MOST_FOR_WHOLE_ORDERS:
            expected += self._before_own_macarons(situations)
        return np.asarray(expected)

    def _before_own_macarons(self, situations: Situations) -> Floats:
        """What `_by_own_macaron` leaves out, since no card changes it: the holders' mean, and the others' results."""
        rounds, first, repeats = np.unique(situations.rounds, return_index=True, return_inverse=True)
        holding = np.sort(situations.players[first])
        results = self._results(rounds, holding, _even_orders(holding.shape[1])).mean(axis=1)
        np.put_along_axis(results, holding, by_row(results, holding).mean(axis=1, keepdims=True), axis=1)
        return np.asarray(results[repeats])

    def _by_own_macaron(self, rounds: Integers, holding: Integers) -> Floats:
        """By round, holder, macaron and player. The other holders pay evenly for what a macaron is worth to one."""
        holders = holding.shape[1]
        orders = _even_orders(holders)
        results = self._results(rounds, holding, orders)
        gets, is_holder = (
            np.arange(holders)[:, None, None] == orders.T,
            holding[..., None] == np.arange(results.shape[2]),
        )
        own = np.einsum("hmo,roh->rhm", gets / 2, results @ is_holder.transpose(0, 2, 1))
        shares = is_holder - is_holder.any(axis=1, keepdims=True) / holders
        return np.asarray(own[..., None] * shares[:, :, None])

    def _results(self, rounds: Integers, holding: Integers, orders: Integers) -> Floats:
        """By round, order of the holders and player."""
        history, each = self.scene.history.rounds, np.repeat(rounds, len(orders))
        seats, holders = history.tokens.shape[1], holding.shape[1]
        gone = history.macarons[each].argsort(axis=1)[:, : seats - holders]
        finished = np.hstack([gone, holding[:, orders].reshape(-1, holders)])
        after = self.track.after_round(history.tokens[each], history.number[each], finished)
        results = results_expected(self.race, self.track, after, self.scene.habits.before_round[each, :, HASTES])
        return results.reshape(len(rounds), len(orders), seats)


def _even_orders(holders: int) -> Integers:
    """Each holder has each macaron twice."""
    turned = (np.arange(holders)[:, None] + np.arange(holders)) % holders
    return np.vstack([turned, turned[:, ::-1]])
