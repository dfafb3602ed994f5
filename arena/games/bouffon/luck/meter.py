"""Measure the luck of each deal and draw.

A player's luck is their expected result after the cards came, minus its mean over all the cards that could have come.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from arena.games.bouffon.learning.arrays import Floats, Inputs, Integers
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.luck.board_network import BoardModel
from arena.games.bouffon.luck.hands import PACKED_CARDS, unpack_counts
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.outcome_values import OutcomeValues
from arena.games.bouffon.luck.outcomes import first_slot_macarons, outcome_probabilities
from arena.games.bouffon.luck.situations import SituationBuilder, Situations
from arena.games.bouffon.rules import Rules

_OTHER_DEALS = 16
"""Each real deal is compared with this many other deals."""
_DEALS_PER_STRATUM = 24


@dataclass(frozen=True)
class LuckMeter:
    """A luck meter predicts a round's outcome with the card networks, and values it with the board network."""

    rules: Rules
    card_networks: Mapping[int, Network]
    """There is a card network for each number of players who still hold cards."""
    board: BoardModel

    def luck_by_round(self, history: History, rng: np.random.RandomState) -> tuple[Floats, Floats]:
        """Return the luck of the deals and the luck of the draws, each by round and player."""
        builder = SituationBuilder(history, self.board.table)
        deals = builder.deals()
        outcome_values = OutcomeValues(builder, self.board)
        deal_luck = np.einsum("re,rep->rp", self.shift_by_deal(deals, rng), outcome_values.by_outcome(deals))
        draw_luck = np.zeros_like(deal_luck)
        for draw_indexes, draws in builder.draws():
            shift = self.shift_by_draw(draws, history.draws.pile[draw_indexes], history.draws.card[draw_indexes])
            np.add.at(draw_luck, draws.rounds, np.einsum("re,rep->rp", shift, outcome_values.by_outcome(draws)))
        return deal_luck, draw_luck

    def shift_by_draw(self, draws: Situations, piles: Integers, cards: Integers) -> Floats:
        """Return how each drawn card changed the probabilities of the round's outcomes.

        Every card in the pile is tried, so the mean that is subtracted is exact.
        """
        holders = draws.hands.shape[1]
        counts = unpack_counts(piles)
        with_each_card = draws.hand_inputs(draws.hands[:, :1] + PACKED_CARDS)
        outputs = self.card_networks[holders].outputs_of_variants(with_each_card, draws.inputs(draws.hands[:, 1:]))
        probabilities = outcome_probabilities(outputs, holders)
        is_drawn = cards[:, None] == np.arange(len(PACKED_CARDS))
        surprise = is_drawn - counts / counts.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("rc,rce->re", surprise, probabilities))

    def shift_by_deal(self, deals: Situations, rng: np.random.RandomState) -> Floats:
        """Return how each deal changed the probabilities of the round's outcomes.

        There are too many deals to try them all. So a random sample is sorted by how good each deal is for the leader,
        and one deal is taken at random from each stratum. Each is as likely as any real deal, so the mean has no bias.
        """
        rounds, seats = deals.hands.shape
        network = self.card_networks[seats]
        sample = self._random_deals(deals, rng)
        probabilities = outcome_probabilities(network.outputs_of_variants(sample[None], deals.context[:1])[0], seats)
        leader_macarons = (probabilities @ first_slot_macarons(seats)).round(6)
        sample = sample[np.argsort(leader_macarons, kind="stable")]
        stratum_starts = _DEALS_PER_STRATUM * np.arange(_OTHER_DEALS)
        picks = rng.randint(_DEALS_PER_STRATUM, size=(rounds, _OTHER_DEALS)) + stratum_starts
        others = outcome_probabilities(network.outputs_of_variants(sample[picks], deals.context), seats)
        real = outcome_probabilities(network.outputs(deals.inputs(deals.hands)), seats)
        return np.asarray(real - others.mean(axis=1))

    def _random_deals(self, real_deals: Situations, rng: np.random.RandomState) -> Inputs:
        """Return the hand inputs of a sample of random deals, for the same number of players."""
        size = _OTHER_DEALS * _DEALS_PER_STRATUM
        seats = real_deals.hands.shape[1]
        deck = np.array(self.rules.deck)
        cards = deck[rng.rand(size, len(deck)).argsort(axis=1)[:, : seats * self.rules.hand_size]]
        hands = np.array(PACKED_CARDS)[cards].reshape(size, seats, -1).sum(axis=2)
        no_top = np.zeros(size, np.int64)
        return replace(real_deals, top_size=no_top, top_value=no_top).hand_inputs(hands).reshape(size, -1)
