"""How well a player stands between two rounds. The search uses it to score a playout."""

from functools import lru_cache
from math import sqrt, tanh

from arena.games.bouffon.bots.heuristic import add_up, after_effect
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState

ROUNDS_AHEAD = 4
# How often a player gets the macaron that they aim for, beyond luck.
CONTROL = 0.3
# What starting first is worth against starting last, in squares for each player at the table.
FIRST_POSITION = 0.15


def outlook(state: BouffonState, player: int) -> float:
    """From -1 for a sure last place to 1 for a sure win."""
    players, rules = len(state.tokens), state.rules
    if state.player is None:
        return 1 - 2 * (state.places()[player] - 1) / (players - 1)
    worth = [_reach(rules, players, token, ROUNDS_AHEAD) for token in state.tokens]
    for position, seated in enumerate(state.order):
        worth[seated] -= FIRST_POSITION * players * position / (players - 1)
    # A lead is safer the less track there is left to lose it on.
    spread = sqrt(players * (max(0, rules.star - max(state.tokens)) + players))
    return add_up(tanh((worth[player] - rival) / spread) for rival in worth) / (players - 1)


@lru_cache(maxsize=1 << 12)
def _reach(rules: Rules, players: int, token: int, rounds: int) -> float:
    """The square that a token can expect to stand on after so many rounds, leaving swaps aside."""
    if rounds == 0:
        return token
    ends = [_reach(rules, players, after_effect(rules, token + steps), rounds - 1) for steps in range(1, players + 1)]
    return CONTROL * max(ends) + (1 - CONTROL) * add_up(ends) / players
