"""Play games at random, and check each requirement of the game interface along the way."""

import json
import math
from collections.abc import Iterator
from random import Random
from typing import Any

from arena.common import seeds
from arena.games.interface import Game, SimultaneousState, State

MAX_DECISIONS = 100_000
# Copying a state can be slow, so all the legal actions and all the views are checked at only one decision in this many.
FULL_CHECK_INTERVAL = 10
_SHARED_COPY_MESSAGE = "playing on a copy changed the original. copy() must copy all that apply() changes"
_INT32 = range(-(2**31), 2**31)
_MALFORMED_VALUES: tuple[Any, ...] = (None, "text", -1, 0.5, [None, 1, "a"], {"a": []})


class ConformanceError(Exception):
    """A game does not meet a requirement of the game interface."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise ConformanceError(cause)


def to_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def checked_json(value: Any, description: str) -> str:
    """Return the JSON of a value that is sent to bots, after checking that it is an object any language can read."""
    require(isinstance(value, dict), f"{description} is of type {type(value).__name__}. It must be a dict")
    _check_json(value, description)
    return to_json(value)


def random_play(
    game: Game, players: int, seed: int, first_action_player: int | None = None
) -> Iterator[tuple[State, Any]]:
    """Yield the state and a random action before each move, and finally the finished state and None.

    The caller must apply each action. `first_action_player` always takes the first legal action instead of a random
    one.
    """
    state = game.start(players, seeds.game_seed(seed, 1))
    rng = Random(seed)
    for _ in range(MAX_DECISIONS):
        if state.player is None:
            yield state, None
            return
        require(
            type(state.player) is int and 0 <= state.player < players,
            f"state.player is {state.player!r}. It must be from 0 to {players - 1}, or None at the end",
        )
        legal = state.legal()
        require(legal, f"legal() is empty for player {state.player}. Offer a pass, or skip the player")
        index = 0 if state.player == first_action_player else int(rng.random() * len(legal))
        yield state, legal[index]
    raise ConformanceError(f"it has not ended after {MAX_DECISIONS:,} decisions. Cap its length")


class Audit:
    """An audit checks random games at one table size, and counts what it has checked."""

    def __init__(self, game: Game, players: int) -> None:
        self._game = game
        self._players = range(players)
        self._names = [f"Player {player}" for player in self._players]
        self._tried_actions: set[str] = set()
        self.decisions = 0
        self.actions_tried = 0
        self.simultaneous_moves = 0

    def check(self, seed: int) -> State:
        """Check one game, and return its final state."""
        event_texts: list[str] = []
        waiting: list[int] = []  # These players are yet to choose in the move that is under way.
        for state, action in random_play(self._game, len(self._players), seed):
            self._check_new_events(state, event_texts)
            if action is not None:
                self._check_decision(state, action)
                if isinstance(state, SimultaneousState):
                    waiting = (waiting or self._checked_choosers(state))[1:]
                if waiting:
                    self._apply_in_secret(state, action, waiting)
                else:
                    state.apply(action)
        require(
            [to_json(event) for event in state.events] == event_texts,
            "an event changed after it was appended. Copy the lists and dicts that you put in one",
        )
        self._check_places(state.places())
        self._check_narration(state)
        return state

    def _checked_choosers(self, state: SimultaneousState) -> list[int]:
        choosers = list(state.choosers())
        require(len(set(choosers)) == len(choosers), f"choosers() is {choosers}. List each player once")
        self.simultaneous_moves += len(choosers) > 1
        return choosers

    def _apply_in_secret(self, state: State, action: Any, waiting: list[int]) -> None:
        """Apply one choice of a simultaneous move, and check that it changes nothing for those yet to choose."""
        assert isinstance(state, SimultaneousState)

        def what_they_are_told() -> str:
            events = len(state.events)
            return to_json([events, [[state.view(player), list(state.legal_for(player))] for player in waiting]])

        chooser = state.player
        before = what_they_are_told()
        state.apply(action)
        require(
            state.player == waiting[0] and what_they_are_told() == before,
            f"player {chooser}'s choice in a simultaneous move changed the game before all had chosen, so the others "
            "could be told of it. Change the state only in resolve()",
        )

    def _check_new_events(self, state: State, event_texts: list[str]) -> None:
        """Check the events that are not in `event_texts` yet, and add their JSON to it."""
        start = len(event_texts)
        new_events = state.events[start:]
        for event in new_events:
            event_texts.append(checked_json(event, "an event"))
            has_type = isinstance(event.get("type"), str)
            require(has_type, f'the event {event_texts[-1]} has no "type". Give it one, as text')
        for player in self._players:
            visible_events = []
            for event in new_events:
                visible = self._game.seen_by(event, player)
                if visible is not None:
                    visible_events.append(visible)
            require(
                self._game.events_for(state, player, start) == visible_events, "events_for() and seen_by() disagree"
            )
            for visible in visible_events:
                if not any(visible is event for event in new_events):
                    checked_json(visible, "an event from seen_by()")

    def _check_decision(self, state: State, chosen: Any) -> None:
        assert state.player is not None
        check_everything = self.decisions % FULL_CHECK_INTERVAL == 0
        self.decisions += 1
        legal = list(state.legal())
        action_texts = [checked_json(action, "an action") for action in legal]
        require(len(set(action_texts)) == len(legal), "legal() lists an action twice. List each once")
        require(chosen in legal, "legal() gave two answers at one decision. It must not change the state")
        viewers = self._players if check_everything else [state.player]
        for player in viewers:
            self._check_view(state, player)
        untried = [action for action, text in zip(legal, action_texts, strict=True) if text not in self._tried_actions]
        self._tried_actions.update(action_texts)
        for action in untried:
            self._check_action(action)
        if check_everything or untried:
            self._try_on_copies(state, legal if check_everything else untried)

    def _check_view(self, state: State, player: int) -> None:
        view = state.view(player)
        view_json = checked_json(view, "the view")
        if player == state.player:
            require(isinstance(self._game.show_view(view, self._names), str), "show_view() must return text")
        _clear_recursively(view)
        require(
            to_json(state.view(player)) == view_json,
            "changing a view changed the game. Copy the lists and dicts that you put in a view",
        )

    def _check_action(self, action: Any) -> None:
        game = self._game
        action_json = to_json(action)
        require(isinstance(game.show_action(action, self._names), str), "show_action() must return text")
        require(
            to_json(game.normalise(json.loads(action_json))) == action_json,
            f"normalise() alters the legal action {action_json}",
        )
        game.normalise({})
        for value in _MALFORMED_VALUES:
            for key in action:
                game.normalise({**json.loads(action_json), key: value})

    def _try_on_copies(self, state: State, actions: list[Any]) -> None:
        before = self._snapshot(state)
        require(self._snapshot(state.copy()) == before, "copy() gives a state that differs from the original")
        for action in actions:
            clone = state.copy()
            try:
                clone.apply(action)
            except Exception as error:
                require(self._snapshot(state) == before, _SHARED_COPY_MESSAGE)
                raise ConformanceError(f"the legal action {to_json(action)} does not apply") from error
        self.actions_tried += len(actions)
        require(self._snapshot(state) == before, _SHARED_COPY_MESSAGE)

    def _snapshot(self, state: State) -> str:
        return to_json([state.player, len(state.events), [state.view(player) for player in self._players]])

    def _check_places(self, places: Any) -> None:
        count = len(self._players)
        require(
            isinstance(places, list)
            and len(places) == count
            and all(type(place) is int and 1 <= place <= count for place in places)
            and 1 in places,
            f"places() is {places!r}. It must list a place from 1 to {count} for each player, with someone first",
        )

    def _check_narration(self, state: State) -> None:
        events_by_player = [self._game.events_for(state, player, 0) for player in self._players]
        for events in [state.events, *events_by_player]:
            texts = self._game.narrate(events, self._names)
            require(
                len(texts) == len(events) and all(isinstance(text, str) for text in texts),
                "narrate() must return one text for each event",
            )


def _check_json(value: Any, description: str, key: str | None = None) -> None:
    if type(value) is int:
        problem = None if value in _INT32 else "and integers must fit 32 signed bits"
    elif isinstance(value, dict):
        problem = None if all(type(name) is str for name in value) else "but JSON keys are text"
        for name, item in value.items():
            _check_json(item, description, name)
    elif isinstance(value, list | tuple):
        problem = None
        for item in value:
            _check_json(item, description, key)
    else:
        is_scalar = value is None or type(value) in (str, bool) or (type(value) is float and math.isfinite(value))
        problem = None if is_scalar else "which is not JSON. Use lists, dicts, text and finite numbers"
    if problem:
        where = description if key is None else f"{description}, at {key!r},"
        raise ConformanceError(f"{where} holds {value!r}, {problem}")


def _clear_recursively(value: Any) -> None:
    """Empty every list and dict in a view, which is the worst that a bot in the same process could do to it."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            _clear_recursively(item)
        if not isinstance(value, tuple):
            value.clear()
