"""At each deal and draw: each player's expected result after it, less its mean over all that could have come."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from arena.games.bouffon.luck.arrays import Floats, Inputs, Integers
from arena.games.bouffon.luck.ends import first_slot_macarons, odds_from
from arena.games.bouffon.luck.hands import PACKED_CARDS, counts_in
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.network import Network
from arena.games.bouffon.luck.situations import Scene, Situations
from arena.games.bouffon.luck.stakes import Stakes
from arena.games.bouffon.luck.track import Track
from arena.games.bouffon.rules import Rules

_OTHER_DEALS = 16
"""With which each real one is compared."""
_DEALS_A_STRATUM = 24


@dataclass(frozen=True)
class Gauge:
    rules: Rules
    track: Track
    cards: Mapping[int, Network]
    """By number of holders."""
    race: Network

    def luck_by_round(self, history: History, rng: np.random.RandomState) -> tuple[Floats, Floats]:
        """Of the deal and of the draws, by round and player."""
        scene = Scene(history, self.track)
        deals, stakes = scene.deals(), Stakes(scene, self.track, self.race)
        of_deals = np.einsum("re,rep->rp", self.shift_by_deal(deals, rng), stakes.of(deals))
        of_draws = np.zeros_like(of_deals)
        for which, draws in scene.draws():
            shift = self.shift_by_draw(draws, history.draws.pile[which], history.draws.card[which])
            np.add.at(of_draws, draws.rounds, np.einsum("re,rep->rp", shift, stakes.of(draws)))
        return of_deals, of_draws

    def shift_by_draw(self, draws: Situations, piles: Integers, cards: Integers) -> Floats:
        """How the card changed the odds of the round's ends. Every card of the pile is tried, so the mean is exact."""
        holders, counts = draws.hands.shape[1], counts_in(piles)
        with_each_card = draws.hand_inputs(draws.hands[:, :1] + PACKED_CARDS)
        odds = odds_from(
            self.cards[holders].outputs_of_variants(with_each_card, draws.inputs(draws.hands[:, 1:])), holders
        )
        surprise = (cards[:, None] == np.arange(len(PACKED_CARDS))) - counts / counts.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("rc,rce->re", surprise, odds))

    def shift_by_deal(self, deals: Situations, rng: np.random.RandomState) -> Floats:
        """There are too many deals to try, so it takes one at random from each band of a fresh sample, sorted by
        how good they are for the leader. Each is as likely as any real deal, so the mean has no bias.
        """
        rounds, seats = deals.hands.shape
        network, fresh = self.cards[seats], self._fresh_deals(deals, rng)
        sample = odds_from(network.outputs_of_variants(fresh[None], deals.context[:1])[0], seats)
        fresh = fresh[np.argsort((sample @ first_slot_macarons(seats)).round(6), kind="stable")]
        picks = rng.randint(_DEALS_A_STRATUM, size=(rounds, _OTHER_DEALS)) + _DEALS_A_STRATUM * np.arange(_OTHER_DEALS)
        others = odds_from(network.outputs_of_variants(fresh[picks], deals.context), seats)
        return np.asarray(odds_from(network.outputs(deals.inputs(deals.hands)), seats) - others.mean(axis=1))

    def _fresh_deals(self, like: Situations, rng: np.random.RandomState) -> Inputs:
        size, seats, deck = _OTHER_DEALS * _DEALS_A_STRATUM, like.hands.shape[1], np.array(self.rules.deck)
        cards = deck[rng.rand(size, len(deck)).argsort(axis=1)[:, : seats * self.rules.hand_size]]
        hands = np.array(PACKED_CARDS)[cards].reshape(size, seats, -1).sum(axis=2)
        no_top = np.zeros(size, np.int64)
        return replace(like, top_size=no_top, top_value=no_top).hand_inputs(hands).reshape(size, -1)
