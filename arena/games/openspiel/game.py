"""Adapt a game of OpenSpiel to the game interface."""

import hashlib
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from copy import copy
from importlib.metadata import version as installed_version
from itertools import accumulate
from typing import Any, ClassVar, Self

import pyspiel

from arena.common.errors import RuleError
from arena.common.types import Json
from arena.games.interface import Game, SimultaneousState
from arena.games.openspiel import catalogue
from arena.games.openspiel.catalogue import PLAYER_COUNT

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text", dict: "{name: GAME}"}
_RETURN_DECIMALS = 9
"""Returns are sums of floats, so two equal ones may differ in their last digits."""


def game_class_for(name: str, spiel_name: str) -> type[Game]:
    """Return the class of the game that arena calls `name`, and OpenSpiel calls `spiel_name`."""
    game_type = catalogue.find_game_type(spiel_name)
    major, minor = map(int, installed_version("open_spiel").split(".")[:2])
    attributes = {
        "name": name,
        "spiel_name": spiel_name,
        "title": game_type.long_name,
        "version": 100 * major + minor,  # Another release of OpenSpiel may play differently.
        "defaults": game_type.parameter_specification,
    }
    return type(OpenSpielGame.__name__, (OpenSpielGame,), attributes)


class OpenSpielGame(Game):
    spiel_name: ClassVar[str]
    bots: ClassVar[Mapping[str, str]] = {
        "quick_mcts": "arena.games.openspiel.mcts:QuickSearch",
        "mcts": "arena.games.openspiel.mcts:Search",
    }
    bot_versions: ClassVar[Mapping[str, int]] = {"quick_mcts": 1, "mcts": 1}

    def __init__(self, rules: Mapping[str, Any]) -> None:
        super().__init__(rules)
        given = {key: self._checked_rule(key, value) for key, value in rules.items()}
        parameters = catalogue.OWN_DEFAULTS.get(self.spiel_name, {}) | given
        game = catalogue.load_game(self.spiel_name, parameters)
        catalogue.require_measurable(self.spiel_name, game)
        sizes = catalogue.table_sizes(self.spiel_name, game, PLAYER_COUNT in given)
        self.min_players, self.max_players = sizes[0], sizes[-1]
        # Some defaults depend on other parameters, so they are taken from the loaded game.
        filled_in = game.get_parameters() | parameters
        self.rules = {key: filled_in[key] for key in sorted(filled_in) if key in self.defaults}
        if PLAYER_COUNT not in given:
            self.rules.pop(PLAYER_COUNT, None)
        self._type = game.get_type()
        self._hides_something = self._type.information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
        self._games_by_size = {game.num_players(): game}

    def _checked_rule(self, key: str, value: Any) -> Any:
        wanted = type(self.defaults[key])
        if wanted is float and type(value) is int:
            return float(value)
        if wanted is str and type(value) in (int, float):
            return str(value)
        if type(value) is not wanted:
            raise RuleError(f"{key} is {value!r}. Write {_TYPE_NAMES[wanted]}.", key)
        return value

    def start(self, players: int, seed: bytes) -> "OpenSpielState":
        if players not in self._games_by_size:
            self._games_by_size[players] = catalogue.load_game(self.spiel_name, self.rules | {PLAYER_COUNT: players})
        return OpenSpielState(self._games_by_size[players], self._hides_something, seed)

    def bot_obstacle(self, name: str) -> str:
        if name not in self.bots:
            return ""
        if self._hides_something or self._type.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL:
            return "its search needs a game in which the players take turns and nothing is hidden"
        if self._type.reward_model != pyspiel.GameType.RewardModel.TERMINAL:
            return "its search needs a game that is scored only at the end"
        return ""

    def seen_by(self, event: Json, player: int) -> Json | None:
        if not self._hides_something or event["type"] == "start":
            return event
        if event["type"] == "position":
            text = event["seen"][player]
            return None if text is None else {"type": "position", "text": text}
        if event["type"] == "end":
            returns = [value if owner == player else None for owner, value in enumerate(event["returns"])]
            return {**event, "returns": returns}
        # OpenSpiel does not say which moves are public. What a player learns from one is in their next position.
        return event if event.get("player") == player else None

    def how_to_play(self) -> list[tuple[str, str]]:
        parameters = ", ".join(f"{key}: {value}" for key, value in self.rules.items() if value != "")
        return [
            ("The rules", f"This is {self.title}, as OpenSpiel plays it under the name {self.spiel_name}."),
            ("The goal", "Finish with a higher return than the others. The size of your lead does not count."),
            *([("The parameters", " ".join(parameters.split()))] if parameters else []),
        ]

    def narrate(self, events: Sequence[Json], names: Sequence[str]) -> list[str]:
        return [_describe_event(event, names) for event in events]

    def show_view(self, view: Json, names: Sequence[str]) -> str:
        return str(view["information_state"] or view["observation"]).rstrip()

    def show_action(self, action: Json, names: Sequence[str]) -> str:
        return str(action["name"])


class OpenSpielState(SimultaneousState):
    def __init__(self, game: Any, hides_something: bool, seed: bytes) -> None:
        game_type = game.get_type()
        self._state = game.new_initial_state()
        self._players = range(game.num_players())
        self._hides_something = hides_something
        self._has_observations: bool = game_type.provides_observation_string
        # With nothing hidden, an information state only lists the moves so far, which the events already do.
        self._has_information_states: bool = hides_something and game_type.provides_information_state_string
        self._seed = seed
        self._chance_events = 0
        self._last_seen: list[str | None] = [None for _ in self._players]
        self.events = [{"type": "start", "game": str(game), "players": game.num_players()}]
        self._play_to_next_decision()

    def choosers(self) -> list[int]:
        return self._choosers

    def legal_for(self, player: int) -> list[Json]:
        state = self._state
        return [
            {"id": action, "name": state.action_to_string(player, action)} for action in state.legal_actions(player)
        ]

    def resolve(self, actions: dict[int, Json]) -> None:
        self.events += [{"type": "move", "player": player, **action} for player, action in actions.items()]
        if self._state.is_simultaneous_node():
            self._state.apply_actions(
                [actions[player]["id"] if player in actions else pyspiel.INVALID_ACTION for player in self._players]
            )
        else:
            self._state.apply_action(actions[self._choosers[0]]["id"])
        self._play_to_next_decision()

    def view(self, player: int) -> Json:
        state = self._state
        return {
            "you": player,
            "observation": state.observation_string(player) if self._has_observations else None,
            "information_state": state.information_state_string(player) if self._has_information_states else None,
        }

    def places(self) -> list[int]:
        returns = self._returns()
        return [1 + sum(other > own for other in returns) for own in returns]

    def copy(self) -> Self:
        clone = copy(self)
        clone._state = self._state.clone()
        clone.events = self.events[:]
        return clone

    def _returns(self) -> list[float]:
        # Adding 0.0 turns -0.0 into 0.0.
        return [round(value, _RETURN_DECIMALS) + 0.0 for value in self._state.returns()]

    def _play_to_next_decision(self) -> None:
        state = self._state
        while state.is_chance_node():
            outcome = self._draw_outcome()
            name = state.action_to_string(pyspiel.PlayerId.CHANCE, outcome)
            self.events.append({"type": "chance", "id": outcome, "name": name})
            state.apply_action(outcome)
        self.events.append(self._position_event())
        if state.is_terminal():
            self._choosers = []
            self.events.append({"type": "end", "returns": self._returns(), "places": self.places()})
        elif state.is_simultaneous_node():
            self._choosers = [player for player in self._players if state.legal_actions(player)]
        else:
            self._choosers = [state.current_player()]

    def _draw_outcome(self) -> int:
        """Draw a chance outcome from a hash of the seed, so that the outcomes so far reveal nothing about the next."""
        self._chance_events += 1
        digest = hashlib.sha256(b"%b:%d" % (self._seed, self._chance_events)).digest()
        outcomes, probabilities = zip(*self._state.chance_outcomes(), strict=True)
        totals = list(accumulate(probabilities))
        return int(outcomes[bisect_right(totals, totals[-1] * (int.from_bytes(digest[:6]) / 2**48))])

    def _position_event(self) -> Json:
        """Return the whole position as text. `seen` has what each player sees of it, or None if that is unchanged."""
        state = self._state
        event: Json = {"type": "position", "text": str(state)}
        if self._hides_something:
            describe = state.observation_string if self._has_observations else state.information_state_string
            seen = [describe(player) for player in self._players]
            event["seen"] = [None if text == last else text for text, last in zip(seen, self._last_seen, strict=True)]
            self._last_seen = seen
        return event


def _describe_event(event: Json, names: Sequence[str]) -> str:
    match event["type"]:
        case "move":
            return f"{names[event['player']]}: {event['name']}"
        case "chance":
            return f"By chance: {event['name']}"
        case "position":
            return "\n".join(f"    {line}".rstrip() for line in event["text"].strip("\n").splitlines())
        case "end":
            known = [(name, value) for name, value in zip(names, event["returns"], strict=True) if value is not None]
            return "Returns: " + ", ".join(f"{name} {value:g}" for name, value in known)
    return ""
