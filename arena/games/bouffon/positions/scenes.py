"""Tables set up at the start of a trick, close to the rules that play from the first deal seldom meets."""

from random import Random

from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState


def scene(rules: Rules, players: int, rng: Random) -> BouffonState:
    seed = rng.randbytes(16)
    state = BouffonState(rules, players, seed)
    if rng.random() < 0.1:
        state.deal()
        return state
    state.round = _number_up_to(rules.max_rounds, rng)
    state.trick_number = _number_up_to(rules.max_tricks, rng)
    state.tokens = _tokens(rules, players, rng)
    rng.shuffle(state.order)
    state.finished = rng.sample(state.order, rng.randint(0, players - 2))
    holders = [player for player in state.order if player not in state.finished]

    cards = rng.sample(rules.deck, len(rules.deck))
    for player, size in zip(holders, _hand_sizes(rules, len(holders), rng), strict=True):
        state.hands[player] = tuple(sorted(cards.pop() for _ in range(size)))
    shuffled = len(cards)
    if rules.returned_cards == "bottom":
        shuffled = rng.choice([0, 1, rng.randint(0, len(cards))])
    state.pile = Pile(seed, state.round, cards[:shuffled], cards[shuffled:])

    leader = rng.randrange(len(holders))
    state.player = state.leader = holders[leader]
    state.to_act = holders[leader + 1 :] + holders[:leader]
    return state


def _number_up_to(cap: int, rng: Random) -> int:
    """Of a round or a trick: mostly an early one, and now and then the last or the one before."""
    return max(1, cap - rng.randint(0, 1)) if rng.random() < 0.3 else min(cap, rng.randint(2, 9))


def _tokens(rules: Rules, players: int, rng: Random) -> list[int]:
    """Each is within one move of a few shared landmarks, so that they meet, tie and cross."""
    landmarks = rng.choices([*rules.squares, rng.randint(0, rules.star)], k=rng.randint(1, 2))
    swaps = [number for number, square in rules.squares.items() if square.effect == "swap"]
    if swaps and rng.random() < 0.3:
        landmarks = [rng.choice(swaps)]
    if rng.random() < 0.4:
        landmarks.append(rules.star + 1)
    rng.shuffle(landmarks)
    return [max(0, landmarks[player % len(landmarks)] - rng.randint(1, players)) for player in range(players)]


def _hand_sizes(rules: Rules, holders: int, rng: Random) -> list[int]:
    deck, kind = len(rules.deck), rng.random()
    if kind < 0.1:  # Nearly all the deck is in hand, so the pile runs out.
        held = max(holders, deck - rng.randint(0, 2))
        cuts = [0, *sorted(rng.sample(range(1, held), holders - 1)), held]
        return [cuts[index + 1] - cuts[index] for index in range(holders)]
    most = rules.hand_size + 3 if kind < 0.3 else rng.randint(1, 2)
    return [rng.randint(1, min(most, deck // holders)) for _ in range(holders)]
