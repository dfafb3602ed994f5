"""Estimate how well a player stands between two rounds. The search bot uses this to score a playout."""

from functools import lru_cache
from math import sqrt, tanh

from arena.games.bouffon.bots.heuristic import square_after_effect, sum_in_order
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState

ROUNDS_AHEAD = 4
# A player gets the macaron that they aim for this often, beyond what luck would give.
CONTROL = 0.3
# Starting first instead of last is worth this many squares for each player at the table.
FIRST_POSITION_SQUARES = 0.15


def outlook(state: BouffonState, player: int) -> float:
    """Return the player's prospects, from -1 for a certain last place to 1 for a certain win."""
    players = len(state.tokens)
    rules = state.rules
    if state.player is None:
        return 1 - 2 * (state.places()[player] - 1) / (players - 1)
    worth = [_expected_square(rules, players, token, ROUNDS_AHEAD) for token in state.tokens]
    for position, seated in enumerate(state.order):
        worth[seated] -= FIRST_POSITION_SQUARES * players * position / (players - 1)
    # A lead is safer when less of the track is left.
    spread = sqrt(players * (max(0, rules.star - max(state.tokens)) + players))
    return sum_in_order(tanh((worth[player] - other_worth) / spread) for other_worth in worth) / (players - 1)


@lru_cache(maxsize=1 << 12)
def _expected_square(rules: Rules, players: int, token: int, rounds: int) -> float:
    """Return the square that a token can expect to stand on after this many rounds, if swaps are ignored."""
    if rounds == 0:
        return token
    destinations = [
        _expected_square(rules, players, square_after_effect(rules, token + steps), rounds - 1)
        for steps in range(1, players + 1)
    ]
    return CONTROL * max(destinations) + (1 - CONTROL) * sum_in_order(destinations) / players
