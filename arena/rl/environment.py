"""Implement PettingZoo's AEC environment, which asks for exactly the decisions that the referee asks a bot for."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.common import seeds
from arena.common.errors import InputError
from arena.games.bouffon import encoding
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.view import BouffonDialect, View, since_the_last_deal
from arena.rl.arguments import checked_game


class BouffonEnv(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "bouffon_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, players: int, rules: Mapping[str, Any] | None, render_mode: str | None, memory: bool) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is {render_mode!r}. Pass 'ansi', 'human' or None.")
        self._game = checked_game(rules, players)
        self._memory = bool(memory)
        self._rules = Rules(self._game.rules)
        self._secret = seeds.new_secret()
        self._game_id = 0
        self.render_mode = render_mode
        self.possible_agents = [f"player_{player}" for player in range(players)]
        observation_size = encoding.observation_size(self._rules, self._memory)
        action_count = encoding.action_count(self._rules)
        self.action_spaces = {agent: spaces.Discrete(action_count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (observation_size,), np.float32),
                action_mask=spaces.Box(0, 1, (action_count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        if seed is not None:
            self._secret = seed
            self._game_id = 0
        self._game_id += 1
        self._state = self._game.start(len(self.possible_agents), seeds.game_seed(self._secret, self._game_id))
        self._events_rendered = 0
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._advance()

    def observe(self, agent: str) -> dict[str, Any]:
        player = self.possible_agents.index(agent)
        view = self._view(player)
        legal = self._state.legal() if player == self._state.player else ()
        return {
            "observation": encoding.observation(view, self._memory),
            "action_mask": encoding.action_mask(view, legal),
        }

    def step(self, action: Any) -> None:
        player = self._state.player
        if player is None:
            self._was_dead_step(action)
            return
        try:
            chosen = encoding.action_at(self._view(player), action)
        except (AttributeError, TypeError, ValueError):
            chosen = None
        if chosen is None or chosen not in self._state.legal():
            allowed = np.flatnonzero(self.observe(self.agent_selection)["action_mask"]).tolist()
            raise InputError(f"{self.agent_selection} cannot play {action!r}. Its action_mask allows {allowed}.")
        self._state.apply(chosen)
        self._advance()

    def render(self) -> str | None:
        """Narrate the game with nothing hidden. "ansi" returns all of it, and "human" prints the part that is new."""
        if self.render_mode is None:
            raise InputError("There is nothing to render. Pass render_mode='ansi' or 'human' to arena.rl.env.")
        texts = self._game.narrate(self._state.events, self.possible_agents)
        if self.render_mode == "ansi":
            return "\n".join(texts)
        for text in texts[self._events_rendered :]:
            print(text)
        self._events_rendered = len(texts)
        return None

    def close(self) -> None:
        """Do nothing. PettingZoo requires this method in every environment that has `render`."""

    def _view(self, player: int) -> View:
        view = BouffonDialect().view(self._state.view(player))
        view.rules = self._rules
        if self._memory:
            view.round_events = since_the_last_deal(self._state.events_for(player, 0))
        return view

    def _advance(self) -> None:
        """Play any forced moves. Then select the next agent, or give out the rewards if the game is over."""
        state = self._state
        while len(legal := state.legal()) == 1:
            state.apply(legal[0])
        if state.player is not None:
            self.agent_selection = self.possible_agents[state.player]
        else:
            for agent, place in zip(self.agents, state.places(), strict=True):
                self.rewards[agent] = 1 - 2 * (place - 1) / (len(self.agents) - 1)
                self.terminations[agent] = True
                self.infos[agent] = {"place": place}
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
