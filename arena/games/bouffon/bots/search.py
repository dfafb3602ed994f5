"""Choose by Monte Carlo search: redeal the hidden cards, try each plan, and play the round to its end.

A plan is an action, and whether to race or to stall after it. All plans are tried on the same redeals, and the worse
half is dropped after each batch. The budget is a number of playouts and not a time, so that games are repeatable.
"""

from functools import lru_cache

from arena.games.bouffon.actions import Action
from arena.games.bouffon.bots import heuristic
from arena.games.bouffon.bots.outlook import outlook
from arena.games.bouffon.bots.tactics import race_order, stall_order
from arena.games.bouffon.redeal import imagine
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.view import View

MAX_PLAYOUTS = 72
MIN_PLAYOUTS = 18
# A playout costs about the number of cards in hand times the number of players who hold them. The search may spend
# this much in total, so large tables get fewer playouts.
COST_BUDGET = 3000
# Some rules allow very long rounds. A playout stops after this many actions for each card in hand, and is scored there.
MAX_ACTIONS_PER_CARD = 12
RACING_PLANS = 3
STALLING_PLANS = 2
# A few playouts are mostly noise, so the heuristic's choice stands unless another plan's total is this much higher.
HEAD_START = 0.1

Plan = tuple[Action, bool]


def choose(view: View, legal: list[Action]) -> Action:
    fallback = heuristic.choose(view, legal)
    playouts = _playout_budget(view)
    if playouts < MIN_PLAYOUTS:
        return fallback
    plans = _candidate_plans(view, legal)
    totals = {plan: HEAD_START if plan[0] is fallback else 0.0 for plan in plans}
    batches = (len(plans) - 1).bit_length()
    while len({action for action, _ in plans}) > 1:
        for _ in range(max(1, playouts // batches // len(plans))):
            redeal = imagine(view)
            for plan in plans:
                totals[plan] += _play_out(redeal.copy(), view.you, *plan)
        plans = sorted(plans, key=totals.__getitem__, reverse=True)[: (len(plans) + 1) // 2]
    return plans[0][0]


def _playout_budget(view: View) -> int:
    holders = sum(size > 0 for size in view.hand_sizes)
    variety = max(1, view.rules.values // 10)  # More values mean more legal plays, fewer sets and longer rounds.
    return min(MAX_PLAYOUTS, COST_BUDGET // (sum(view.hand_sizes) * holders * variety))


def _candidate_plans(view: View, legal: list[Action]) -> list[Plan]:
    if view.trick is None:
        return [(swap, True) for swap in legal]
    threat = min((view.hand_sizes[opponent] for opponent in view.trick.to_act), default=0)
    racing = race_order(view.hand, legal, threat, view.rules.values)[:RACING_PLANS]
    stalling = stall_order(view.hand, legal)[:STALLING_PLANS]
    return [(action, True) for action in racing] + [(action, False) for action in stalling]


def _play_out(state: BouffonState, you: int, action: Action, racing: bool) -> float:
    play_to_the_next_deal(state, action, racing)
    return outlook(state, you)


def play_to_the_next_deal(state: BouffonState, action: Action, racing: bool | None = None) -> None:
    """Apply the action, and then play the rest of the round for everyone as the heuristic bot would.

    Unless `racing` is None, it says whether the player who takes the action races or stalls, until someone goes out.
    """
    you = None if racing is None else state.player
    this_round = state.round
    rules = state.rules
    tokens = tuple(state.tokens)
    players_out_before = len(state.finished)
    actions_left = MAX_ACTIONS_PER_CARD * sum(map(len, state.hands))
    state.apply(action)
    while (player := state.player) is not None and state.round == this_round and actions_left:
        actions_left -= 1
        legal = state.legal()
        if len(legal) == 1:
            action = legal[0]
        elif legal[0].type == "swap":
            action = max(legal, key=lambda swap: state.tokens[swap.target])
        else:
            hands = state.hands
            players_out = len(state.finished)
            races = (
                bool(racing)
                if player == you and players_out == players_out_before
                else _should_race(rules, tokens, player, players_out)
            )
            threat = min([len(hands[opponent]) for opponent in state.to_act], default=0)
            action = _best_action(hands[player], legal, races, min(threat, 2), rules.values)
        state.apply(action)


_should_race = lru_cache(maxsize=1 << 10)(heuristic.should_race)


@lru_cache(maxsize=1 << 15)
def _best_action(hand: tuple[int, ...], legal: tuple[Action, ...], racing: bool, threat: int, highest: int) -> Action:
    return (race_order(hand, legal, threat, highest) if racing else stall_order(hand, legal))[0]
