"""Monte Carlo search over redeals of the cards that it cannot see."""

from arena.games.bouffon.bots import heuristic
from arena.sdk import Action, View, imagine

PLAYOUTS = 60


def choose(view: View, legal: list[Action]) -> Action:
    if view.phase == "board":
        return heuristic.choose(view, legal)
    macarons = dict.fromkeys(legal, 0)
    for _ in range(max(1, PLAYOUTS // len(legal))):
        deal = imagine(view)
        for action in legal:
            state = deal.copy()
            state.apply(action)
            ahead = len(view.finished)
            while state.round == view.round and state.moves is None and state.hands[view.you]:
                ahead = len(state.finished)
                state.apply(max(state.legal(), key=lambda play: play.size - play.jokers))
            macarons[action] += ahead + (state.round != view.round and state.order[-1] == view.you)
    return min(legal, key=macarons.__getitem__)
