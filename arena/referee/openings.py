"""Play a game's opening, which is the random decisions that the referee makes before any bot is asked."""

from random import Random

from arena.games.chance import has_chance
from arena.games.interface import Game, SimultaneousState, State
from arena.games.registry import blaming_game

_MAX_TRIES = 20


def play_opening(game: Game, state: State, players: int, shared_seed: bytes, own_seed: bytes) -> State:
    """Return the state after the game's opening. An opening never ends the game, so it may be cut short.

    The games of a rotation have the same `shared_seed`. A bot that remembers the last game would learn secrets from a
    shared opening. So from the first event that someone cannot see, the decisions come from the game's `own_seed`.
    """
    shared_rng, own_rng = Random(shared_seed), Random(own_seed)
    _play_forced_moves(state)
    for _ in range(game.opening_decisions):
        after = _after_random_decision(state, shared_rng)
        if after is not None and _hides_an_event(game, after, players):
            after = _after_random_decision(state, own_rng)
        if after is None:
            break
        state = after
    return state


def _after_random_decision(state: State, rng: Random) -> State | None:
    """Return a copy of the state after a random decision that does not end the game, or None if none is found.

    A simultaneous move counts as one decision, so that no bot has to answer a choice that it has seen before.
    """
    if state.player is None:
        return None
    choices = len(state.choosers()) if isinstance(state, SimultaneousState) else 1
    for _ in range(_MAX_TRIES):
        after = state.copy()
        for _ in range(choices):
            legal = after.legal()
            after.apply(legal[int(rng.random() * len(legal))])
        _play_forced_moves(after)
        if after.player is not None:
            return after
    return None


def _play_forced_moves(state: State) -> None:
    """Play on until someone has a choice. A simultaneous move is played whole or not at all."""
    while state.player is not None:
        if isinstance(state, SimultaneousState):
            options = [state.legal_for(player) for player in state.choosers()]
        else:
            options = [state.legal()]
        if any(len(legal) != 1 for legal in options):
            return
        for legal in options:
            state.apply(legal[0])


def _hides_an_event(game: Game, state: State, players: int) -> bool:
    return any(game.events_for(state, player, 0) != state.events for player in range(players))


def only_bots_vary(game: Game) -> bool:
    """Return whether two games can differ only if the bots vary, because there is no chance and no opening."""
    if has_chance(game):
        return False
    if not game.opening_decisions:
        return True
    with blaming_game(game.name):
        state = game.start(game.min_players, bytes(32))
        _play_forced_moves(state)
        return _after_random_decision(state, Random(0)) is None
