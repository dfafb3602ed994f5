"""Deal the hidden cards so that they agree with everything that this round has shown.

Each card that another player has held in this round arrived at some time: in the deal, or by a draw. A guess gives each
of those cards a value and an arrival time. It has a conflict if a player could have beaten a play that they did not
beat, or if they have held a card since before it went back to the pile.

We deal one card at a time, without conflicts. If no card of the pile fits, one is taken from another hand, which then
needs a new one. Random exchanges then remove most of the bias of dealing in order (the Metropolis method).

A time is an index into `view.round_events`, so the deal is at time 0.
"""

from __future__ import annotations

from bisect import bisect
from functools import lru_cache

from arena.games.bouffon.rules import JOKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from arena.games.bouffon.view import View

    Uniform = Callable[[], float]
    Card = tuple[int, int]
    """A card is its value, and the earliest time at which it can have reached a hand."""

MAX_REPAIRS = 5000
MAX_ARRIVAL_SWEEPS = 200
# A sweep tries to change each card of a hand once.
MIXING_SWEEPS = 3
# The search for the played cards' arrivals sometimes accepts a new conflict, or else it could get stuck.
SETBACK_CHANCE = 0.03


class PublicRecord:
    """This is what everyone saw one player do in this round."""

    def __init__(self, hand_size: int) -> None:
        self.arrivals = [0] * hand_size
        self.played: list[tuple[int, int]] = []
        """This has the value of each played card, and the time of its play."""
        self.unbeaten: list[tuple[int, int, int]] = []
        """This has the time, the size and the value of each play that the player could not beat."""


class HandGuess:
    """This is a guess at all the cards that one player has held in this round.

    For each unbeaten play and each value, a counter says how many cards could have been played as that value. All the
    counters are bit fields of one integer, so that one addition updates them. Each starts so high that a conflict sets
    its top bit. The lowest field is spare, and counts the cards that arrived too early.
    """

    def __init__(self, record: PublicRecord, view: View) -> None:
        rules = view.rules
        self._width = width = len(rules.deck).bit_length() + 1
        top_bit = 1 << width - 1
        self._card_fields, fields_above = _bit_fields(rules.values, rules.joker_top, width)
        self._counters = top_bit - 1
        self._conflict_bits = top_bit
        # For each time, this has the lowest bit of the counters of every earlier unbeaten play.
        self._plays_before = [0] * (len(view.round_events) + 1)
        earlier = 0
        for index, (time, size, value) in enumerate(record.unbeaten):
            offset = index * width * (rules.values + 1)
            self._counters += fields_above[value] * max(0, top_bit - size) << offset
            self._conflict_bits += fields_above[value] * top_bit << offset
            earlier += 1 << offset
            self._plays_before[time + 1 :] = [earlier] * (len(view.round_events) - time)

        # These lists have one item for each card: first the played cards, and then those that are still held.
        self.arrivals = record.arrivals[:]
        self.held = range(len(record.played), len(self.arrivals))
        self.cards: list[Card | None] = [None] * len(self.arrivals)
        self._departures = [time for _, time in record.played] + [len(view.round_events)] * len(self.held)
        self._counts = [0] * len(self.arrivals)
        self.has_drawn = self.arrivals[-1] > 0
        self.needs_mixing = self.has_drawn or bool(record.unbeaten)

    def conflicts(self) -> int:
        return (self._counters & self._conflict_bits).bit_count()

    def fits(self, index: int, card: Card) -> bool:
        """Return whether the hand would have no conflict with this card in place of the one at the index."""
        return not (self._counters - self._counts[index] + self._count(index, card)) & self._conflict_bits

    def put(self, index: int, card: Card | None) -> None:
        counts = self._count(index, card) if card else 0
        self._counters += counts - self._counts[index]
        self._counts[index] = counts
        self.cards[index] = card

    def _count(self, index: int, card: Card) -> int:
        """Return what this card would add to the counters."""
        value, earliest = card
        arrival = self.arrivals[index]
        plays_while_held = self._plays_before[self._departures[index]] - self._plays_before[arrival]
        return self._card_fields[value] * plays_while_held + (arrival < earliest)

    def place_played_cards(self, record: PublicRecord, uniform: Uniform) -> None:
        """Give each played card the earliest arrival that fits, which leaves the most freedom for the held cards."""
        arrivals = self.arrivals
        for index, (value, departure) in enumerate(record.played):
            self.put(index, (value, 0))
            for later in range(index + 1, len(arrivals)):
                if not self.conflicts():
                    break
                if arrivals[index] < arrivals[later] <= departure:
                    self._swap_arrivals(index, later)
        for _ in range(MAX_ARRIVAL_SWEEPS if self.has_drawn else 0):
            if not self.conflicts():
                break
            conflicts = (self._counters & self._conflict_bits) >> self._width - 1
            in_conflict = [index for index, counts in enumerate(self._counts) if counts & conflicts]
            self.vary_arrivals(in_conflict * len(arrivals), uniform)
            self.vary_arrivals(range(len(arrivals)), uniform, SETBACK_CHANCE)
        # In a playout that was dealt without memory, a play can contradict an earlier pass. Forget such a pass.
        self._conflict_bits &= ~self._counters

    def vary_arrivals(self, indexes: Iterable[int], uniform: Uniform, setback_chance: float = 0) -> None:
        """Try to exchange the arrival of each of these cards with that of a random other card."""
        arrivals, departures = self.arrivals, self._departures
        for index in indexes:
            other = int(uniform() * len(arrivals))
            first, second = arrivals[index], arrivals[other]
            if first != second and first <= departures[other] and second <= departures[index]:
                before = self.conflicts()
                self._swap_arrivals(index, other)
                if self.conflicts() > before and uniform() >= setback_chance:
                    self._swap_arrivals(index, other)

    def _swap_arrivals(self, first: int, second: int) -> None:
        self.arrivals[first], self.arrivals[second] = self.arrivals[second], self.arrivals[first]
        self.put(first, self.cards[first])
        self.put(second, self.cards[second])


class DealGuess:
    """This is a guess at where the unseen cards are. A slot is the place of one held card, and it starts empty."""

    def __init__(self, hands: list[HandGuess], cards: list[Card], uniform: Uniform) -> None:
        self.pile = cards
        self._hands = hands
        self._uniform = uniform
        self._slots = [(hand, index) for hand in hands for index in hand.held]

    def fill(self) -> None:
        """Give each slot a card that fits. If the search for one takes too long, accept a conflict."""
        empty = [slot for slot in self._slots if not self._take_from_pile(*slot)]
        for _ in range(MAX_REPAIRS):
            if not empty:
                return
            hand, index = empty.pop(0)
            if not self._take_from_pile(hand, index):
                empty.append(self._take_from_a_hand(hand, index))
                # Other cards may have to move before a card fits.
                self._sweep(hand)
                self._sweep(self._hands[int(self._uniform() * len(self._hands))])
        for hand, index in empty:
            hand.put(index, self.pile.pop())

    def mix(self) -> None:
        for hand in self._hands * MIXING_SWEEPS:
            if hand.needs_mixing:
                self._sweep(hand)

    def _take_from_pile(self, hand: HandGuess, index: int) -> bool:
        """Fill a slot with a random card that fits, and return whether the pile had one."""
        pile = self.pile
        for untried in range(len(pile), 0, -1):
            position = int(self._uniform() * untried)
            if hand.fits(index, pile[position]):
                hand.put(index, pile.pop(position))
                return True
            pile[position], pile[untried - 1] = pile[untried - 1], pile[position]
        return False

    def _take_from_a_hand(self, hand: HandGuess, index: int) -> tuple[HandGuess, int]:
        """Fill a slot with a card from another slot, if one fits. Return the slot that is empty afterwards."""
        donors = [(donor, at) for donor, at in self._slots if (card := donor.cards[at]) and hand.fits(index, card)]
        if not donors:
            return hand, index
        donor, at = donors[int(self._uniform() * len(donors))]
        hand.put(index, donor.cards[at])
        donor.put(at, None)
        return donor, at

    def _sweep(self, hand: HandGuess) -> None:
        """Try to exchange each held card with a random unseen card, from the pile or from a hand."""
        uniform, pile, slots = self._uniform, self.pile, self._slots
        if hand.has_drawn:
            hand.vary_arrivals(range(len(hand.cards)), uniform)
        for index in hand.held:
            if (card := hand.cards[index]) is None:
                continue
            position = int(uniform() * (len(pile) + len(slots)))
            if position < len(pile):
                if hand.fits(index, pile[position]):
                    hand.put(index, pile[position])
                    pile[position] = card
                continue
            other, at = slots[position - len(pile)]
            other_card = other.cards[at]
            if other is not hand and other_card and hand.fits(index, other_card) and other.fits(at, card):
                hand.put(index, other_card)
                other.put(at, card)


def infer_deal(view: View, uniform: Uniform) -> tuple[list[list[int]], list[int], list[int]]:
    """Return each player's hand, the shuffled part of the pile, and the cards under it."""
    records = _read_records(view)
    cards, bottom = _unseen_cards(view, records)
    guesses = {}
    for player, record in enumerate(records):
        if player != view.you and view.hand_sizes[player]:
            guesses[player] = HandGuess(record, view)
            guesses[player].place_played_cards(record, uniform)
    # Hands with limits choose first, before the other hands have taken the cards that they need.
    by_priority = sorted(guesses, key=lambda player: -len(records[player].unbeaten))
    deal = DealGuess([guesses[player] for player in by_priority], cards, uniform)
    deal.fill()
    deal.mix()
    hands: list[list[int]] = [[] for _ in records]
    hands[view.you] = view.hand
    for player, guess in guesses.items():
        hands[player] = [card[0] for card in guess.cards[guess.held.start :] if card]
    return hands, [value for value, _ in deal.pile], bottom


def has_whole_round(view: View) -> bool:
    """Return whether the view's `round_events` lead from a deal to the hand sizes that the view shows."""
    sizes = [view.rules.hand_size] * len(view.hand_sizes)
    for event in view.round_events:
        if event["type"] == "play":
            sizes[event["player"]] -= len(event["cards"])
        elif event["type"] == "draw":
            sizes[event["player"]] += 1
    return bool(view.round_events) and sizes == view.hand_sizes


@lru_cache(maxsize=8)
def _bit_fields(values: int, joker_top: int, width: int) -> tuple[list[int], list[int]]:
    """Return a 1 in each field that a card counts in, by card, and a 1 in each field above a value, by value."""
    card_fields = [1 << value * width for value in range(values + 1)]
    card_fields[JOKER] = sum(card_fields[1 : joker_top + 1])
    return card_fields, [sum(card_fields[value + 1 :]) for value in range(values + 1)]


def _read_records(view: View) -> list[PublicRecord]:
    rules = view.rules
    records = [PublicRecord(rules.hand_size) for _ in view.hand_sizes]
    top_size = top_value = 0
    previous_kind = ""
    for time, event in enumerate(view.round_events):
        kind = event["type"]
        if kind == "play":
            top_size, top_value = len(event["cards"]), event["value"]
            records[event["player"]].played += [(card, time) for card in event["cards"]]
        elif kind == "draw" or (kind == "pass" and rules.must_beat and previous_kind != "draw"):
            record = records[event["player"]]
            if top_value < rules.values:
                record.unbeaten.append((time, top_size, top_value))
            if kind == "draw":
                record.arrivals.append(time + 1)  # The card arrives after the player has failed to beat the play.
        previous_kind = kind
    return records


def _cards_under_the_pile(view: View) -> list[int]:
    if view.rules.returned_cards != "bottom":
        return []
    played = [card for event in view.round_events if event["type"] == "play" for card in event["cards"]]
    returned = played[: len(played) - len(view.trick.cards)] if view.trick else played
    return returned[max(0, len(returned) - view.pile) :]


def _unseen_cards(view: View, records: list[PublicRecord]) -> tuple[list[Card], list[int]]:
    """Return the cards that may be in another hand, and the values of those that are known to be under the pile."""
    rules = view.rules
    # For each value, this has the time at which each copy last went back to the pile, in order.
    times_by_value = [[0] * rules.jokers] + [[0] * rules.copies for _ in range(rules.values)]

    def take(cards: list[int], player: int, time: int) -> None:
        # Copies look alike. To rule out no true deal, take the latest returned copy that the player can have drawn.
        arrivals = records[player].arrivals
        arrived = bisect(arrivals, time)
        for index, card in enumerate(cards):
            latest_arrival = arrivals[arrived - 1 - cards[:index].count(card)]
            times = times_by_value[card]
            del times[max(0, bisect(times, latest_arrival) - 1)]

    trick: list[int] = []
    for time, event in enumerate(view.round_events):
        kind = event["type"]
        if kind == "play":
            take(event["cards"], event["player"], time)
            trick += event["cards"]
        elif kind in ("trick_won", "round_end"):
            for card in trick:
                times_by_value[card].append(time)
            trick = []
    take(view.hand, view.you, len(view.round_events))
    bottom = []
    for card in _cards_under_the_pile(view):
        if times_by_value[card]:  # A playout that was dealt without memory may have put the card elsewhere.
            times_by_value[card].pop()
            bottom.append(card)
    return [(value, time) for value, times in enumerate(times_by_value) for time in times], bottom
