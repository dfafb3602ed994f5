"""Implement Gymnasium's vector environment, which steps many games at once on the compiled simulator."""

from collections.abc import Mapping
from math import ceil
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from arena.common.errors import InputError
from arena.games.bouffon import encoding
from arena.games.bouffon.learning.arrays import Integers
from arena.games.bouffon.rules import Rules
from arena.rl.arguments import checked_game, require_whole_number
from arena.rl.batch import BITS_PER_WORD, CHOSEN_IN_PYTHON, START, StepOutput, first_illegal, step_games
from arena.rl.compiled_bots import COMPILED_BOTS
from arena.rl.opponents import Opponent, list_opponents, make_opponent
from arena.rl.records import Records, game_records, rules_record
from arena.rl.threads import ThreadTeam

MAX_GAMES = 2**18

Seen = dict[str, NDArray[Any]]
Info = dict[str, NDArray[Any]]


class BouffonVectorEnv(VectorEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}

    def __init__(
        self,
        games: int,
        players: int,
        rules: Mapping[str, Any] | None,
        opponents: Any,
        memory: bool,
        threads: int | None,
    ) -> None:
        self.num_envs = require_whole_number("games", games, 1, MAX_GAMES)
        game = checked_game(rules, players)
        self._rules = Rules(game.rules)
        self._rules_record = rules_record(self._rules)
        self._players = int(players)
        self._seated = [] if opponents is None else list_opponents(opponents, game, self._players)
        """This has the opponent of each seat after the learner's."""
        self._compiled_bots = np.full(self._players, CHOSEN_IN_PYTHON, np.int64)
        for seat, opponent in enumerate(self._seated, 1):
            if opponent in COMPILED_BOTS:
                self._compiled_bots[seat] = COMPILED_BOTS.index(opponent)
        self._threads = ThreadTeam(None if threads is None else require_whole_number("threads", threads, 1, 1024))
        self._all_rows = np.arange(self.num_envs, dtype=np.int64)
        self._games: Records | None = None
        self._observation_size = encoding.observation_size(self._rules, bool(memory))
        self._action_count = encoding.action_count(self._rules)
        self._legal_bits = np.zeros((self.num_envs, ceil(self._action_count / BITS_PER_WORD)), np.int64)
        self.single_action_space = spaces.Discrete(self._action_count)
        self.single_observation_space = spaces.Dict(
            observation=spaces.Box(0, 1, (self._observation_size,), np.float32),
            action_mask=spaces.Box(0, 1, (self._action_count,), np.int8),
        )
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[Seen, Info]:
        if options:
            raise InputError(f"reset takes no options, and got {', '.join(options)}. A game starts again by itself.")
        super().reset(seed=None if seed is None else require_whole_number("seed", seed, 0, None))
        games = game_records(self._rules, self.num_envs, self._players, self.np_random)
        games["learner"] = self._all_rows % self._players
        self._opponents = self._make_opponents(games)
        output = self._advance(games, np.full(self.num_envs, START, np.int64))
        return self._seen(output), {"player": output.players, "results": np.zeros_like(output.results)}

    def step(self, actions: Any) -> tuple[Seen, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], Info]:
        games = self._games
        if games is None:
            raise InputError("The games have not started, or an error has stopped them. Call reset() first.")
        result_indexes = self._result_indexes
        output = self._advance(games, self._checked_actions(games, self._all_rows, actions, "step"))
        rewards = output.results.take(result_indexes)
        info: Info = {"player": output.players, "results": output.results}
        return self._seen(output), rewards, output.ended, np.zeros(self.num_envs, bool), info

    def close_extras(self, **options: Any) -> None:
        self._threads.close()

    def _make_opponents(self, games: Records) -> list[tuple[Opponent, NDArray[np.bool_]]]:
        """Return each opponent that chooses in Python, and whether it has each seat, counted from the learner's."""
        opponents = []
        for index, opponent in enumerate(self._seated):
            if opponent not in COMPILED_BOTS and self._seated.index(opponent) == index:
                seats = np.array([False, *(other == opponent for other in self._seated)])
                opponents.append((make_opponent(opponent, games, self._rules, self.np_random), seats))
        return opponents

    def _advance(self, games: Records, actions: Integers) -> StepOutput:
        """Play an action in every game, and then the opponents' actions, until the caller has to choose again."""
        self._games = None  # An error in an opponent would leave some games at that opponent's turn.
        count = self.num_envs
        output = StepOutput(
            observations=np.empty((count, self._observation_size), np.float32),
            masks=np.empty((count, self._action_count), np.int8),
            players=np.empty(count, np.int64),
            ended=np.zeros(count, bool),
            results=np.zeros((count, self._players), np.float32),
            legal_bits=self._legal_bits,
        )
        rows = self._all_rows
        while len(rows):
            self._step_rows(games, rows, actions, output)
            rows, actions = self._ask_opponents(games, rows, output)
        self._games = games
        self._result_indexes: Integers = self._all_rows * self._players + output.players
        """These say where the next step's results are for the players who now decide."""
        return output

    def _step_rows(self, games: Records, rows: Integers, actions: Integers, output: StepOutput) -> None:
        def step_part(part: slice) -> bool:
            return step_games(games, self._rules_record, rows[part], actions[part], self._compiled_bots, output)

        if not all(self._threads.map_parts(step_part, len(rows))):
            raise InputError("Under these rules a player never has a choice. Deal larger hands, or from more values.")

    def _ask_opponents(self, games: Records, rows: Integers, output: StepOutput) -> tuple[Integers, Integers]:
        """Return those of the games in which an opponent decides, and the opponents' actions."""
        if not self._opponents:
            return rows[:0], rows[:0]
        seats = (output.players[rows] - games["learner"][rows]) % self._players
        actions = np.empty(len(rows), np.int64)
        for opponent, has_seat in self._opponents:
            asked = has_seat[seats]
            if asked.any():
                choices = opponent.choose(rows[asked], output)
                actions[asked] = self._checked_actions(games, rows[asked], choices, opponent.name)
        return rows[seats > 0], actions[seats > 0]

    @staticmethod
    def _seen(output: StepOutput) -> Seen:
        return {"observation": output.observations, "action_mask": output.masks}

    def _checked_actions(self, games: Records, rows: Integers, given: Any, source: str) -> Integers:
        """Return the actions as an array. Raise InputError unless there is a legal one for each of these games."""
        try:
            actions = np.asarray(given)
        except ValueError:  # The lists have different lengths.
            actions = np.asarray(given, object)
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise InputError(
                f"{source} needs one whole number for each of {len(rows)} games, and has an array of {actions.dtype} "
                f"with the shape {actions.shape}."
            )
        actions = actions.astype(np.int64)
        index = first_illegal(self._legal_bits, rows, actions)
        if index >= 0:
            game = games[rows[index]]
            allowed = sorted(game["legal"][: game["legal_count"]].tolist())
            raise InputError(f"{source} cannot play {actions[index]} in row {index}. Its action_mask allows {allowed}.")
        return actions
