"""Plays one game at random, and checks each promise of the game interface on the way."""

import json
import math
from collections.abc import Iterator
from random import Random
from typing import Any

from arena.common import seeds
from arena.games.interface import Game, State

MAX_DECISIONS = 100_000
# Copies can be dear, so all the legal actions are tried at only one decision in this many.
CLOSE_LOOK_EVERY = 10
_SHARED_COPY = "playing on a copy changed the original. copy() must copy all that apply() changes"
_INT32 = range(-(2**31), 2**31)
_HOSTILE_VALUES: tuple[Any, ...] = (None, "text", -1, 0.5, [None, 1, "a"], {"a": []})


class Breach(Exception):
    """A game broke a promise of the interface."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Breach(cause)


def spell(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def spell_object(value: Any, what: str) -> str:
    """The JSON of something that goes to the bots, which must be an object that any language can read."""
    require(isinstance(value, dict), f"{what} is of type {type(value).__name__}. It must be a dict")
    _check_json(value, what)
    return spell(value)


def random_play(game: Game, players: int, seed: int, stubborn: int | None = None) -> Iterator[tuple[State, Any]]:
    """Yield the state and the action about to be played, and at last the finished state and None.

    The `stubborn` player always takes the first action.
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
        yield state, legal[0 if state.player == stubborn else int(rng.random() * len(legal))]
    raise Breach(f"it has not ended after {MAX_DECISIONS:,} decisions. Cap its length")


class Audit:
    """Checks games at one table size."""

    def __init__(self, game: Game, players: int) -> None:
        self._game = game
        self._players = range(players)
        self._names = [f"Player {player}" for player in self._players]
        self._tried: set[str] = set()
        self.decisions = 0
        self.actions_tried = 0

    def check(self, seed: int) -> State:
        """Check one game, and return its final state."""
        told: list[str] = []
        for state, action in random_play(self._game, len(self._players), seed):
            self._check_new_events(state, told)
            if action is not None:
                self._check_decision(state, action)
                state.apply(action)
        require(
            [*map(spell, state.events)] == told,
            "an event changed after it was appended. Copy the lists and dicts that you put in one",
        )
        self._check_places(state.places())
        self._check_narration(state)
        return state

    def _check_new_events(self, state: State, told: list[str]) -> None:
        start = len(told)
        fresh = state.events[start:]
        for event in fresh:
            told.append(spell_object(event, "an event"))
            require(isinstance(event.get("type"), str), f'the event {told[-1]} has no "type". Give it one, as text')
        for player in self._players:
            seen = [shown for event in fresh if (shown := self._game.seen_by(event, player)) is not None]
            require(self._game.events_for(state, player, start) == seen, "events_for() and seen_by() disagree")
            for shown in seen:
                if not any(shown is event for event in fresh):
                    spell_object(shown, "an event from seen_by()")

    def _check_decision(self, state: State, chosen: Any) -> None:
        assert state.player is not None
        close_look = self.decisions % CLOSE_LOOK_EVERY == 0
        self.decisions += 1
        legal = list(state.legal())
        spellings = [spell_object(action, "an action") for action in legal]
        require(len(set(spellings)) == len(legal), "legal() lists an action twice. List each once")
        require(chosen in legal, "legal() gave two answers at one decision. It must not change the state")
        for player in self._players if close_look else [state.player]:
            self._check_view(state, player)
        untried = [action for action, spelled in zip(legal, spellings, strict=True) if spelled not in self._tried]
        self._tried.update(spellings)
        for action in untried:
            self._check_wording(action)
        if close_look or untried:
            self._try_on_copies(state, legal if close_look else untried)

    def _check_view(self, state: State, player: int) -> None:
        view = state.view(player)
        spelled = spell_object(view, "the view")
        if player == state.player:
            require(isinstance(self._game.show_view(view, self._names), str), "show_view() must return text")
        _empty(view)
        require(
            spell(state.view(player)) == spelled,
            "changing a view changed the game. Copy the lists and dicts that you put in a view",
        )

    def _check_wording(self, action: Any) -> None:
        game, spelled = self._game, spell(action)
        require(isinstance(game.show_action(action, self._names), str), "show_action() must return text")
        require(spell(game.normalise(json.loads(spelled))) == spelled, f"normalise() alters the legal action {spelled}")
        game.normalise({})
        for value in _HOSTILE_VALUES:
            for key in action:
                game.normalise({**json.loads(spelled), key: value})

    def _try_on_copies(self, state: State, actions: list[Any]) -> None:
        before = self._snapshot(state)
        require(self._snapshot(state.copy()) == before, "copy() gives a state that differs from the original")
        for action in actions:
            twin = state.copy()
            try:
                twin.apply(action)
            except Exception as error:
                require(self._snapshot(state) == before, _SHARED_COPY)
                raise Breach(f"the legal action {spell(action)} does not apply") from error
        self.actions_tried += len(actions)
        require(self._snapshot(state) == before, _SHARED_COPY)

    def _snapshot(self, state: State) -> str:
        return spell([state.player, len(state.events), [state.view(player) for player in self._players]])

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
        for events in state.events, *(self._game.events_for(state, player, 0) for player in self._players):
            texts = self._game.narrate(events, self._names)
            require(
                len(texts) == len(events) and all(isinstance(text, str) for text in texts),
                "narrate() must return one text for each event",
            )


def _check_json(value: Any, what: str, key: str | None = None) -> None:
    if type(value) is int:
        flaw = None if value in _INT32 else "and integers must fit 32 signed bits"
    elif isinstance(value, dict):
        flaw = None if all(type(name) is str for name in value) else "but JSON keys are text"
        for name, item in value.items():
            _check_json(item, what, name)
    elif isinstance(value, list | tuple):
        flaw = None
        for item in value:
            _check_json(item, what, key)
    else:
        plain = value is None or type(value) in (str, bool) or (type(value) is float and math.isfinite(value))
        flaw = None if plain else "which is not JSON. Use lists, dicts, text and finite numbers"
    if flaw:
        where = what if key is None else f"{what}, at {key!r},"
        raise Breach(f"{where} holds {value!r}, {flaw}")


def _empty(value: Any) -> None:
    """Do the worst that a bot in the same process could do to its view."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _empty(item)
        if not isinstance(value, tuple):
            value.clear()
