"""Replay stored games, ask another bot at each of one player's turns, and estimate what the differences cost.

The estimates come from the game's coach, which plays on after both choices and compares the expected results.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import msgspec
import numpy as np

from arena.common import seeds
from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Coach, Game, State
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec
from arena.referee.faults import BotFault
from arena.referee.game import Seat, play_game
from arena.referee.in_process import CallableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.replay_seat import ReplaySeat
from arena.sdk.builtin import PREFIX
from arena.tournament.workers.jobs import Conditions, command_for
from arena.workbench.explain.estimates import Mean, estimate_mean

Statistics = dict[str, tuple[float, float]]
"""One player's statistics map a name to an amount and the number of occasions that it is divided by."""

_SAMPLES_PER_DIFFERENCE = 1
"""Every difference gets this many samples, which is enough for a mean over many differences."""


class RecordedGame(NamedTuple):
    """A recorded game holds what a worker needs to replay one game, and says which player to review."""

    id: int
    player: int
    players: int
    events: bytes
    choices: bytes
    """The events and the choices are encoded as JSON, as they are in the store."""
    first_forfeit: int | None
    """From this decision on, the referee played for a bot that had forfeited. It is None if nobody forfeited."""
    seeds: GameSeeds


@dataclass
class ChoiceDifference:
    """A choice difference is a turn at which the other bot would have chosen another action."""

    event: int
    """This is the number of events that came before the turn."""
    decision_kind: str
    position_kind: str
    difference_kind: str
    view: Json
    played: Json
    other: Json
    cost: float = 0.0
    """The cost uses what was really hidden. It is right on average, but one value is mostly noise."""
    fair_cost: Mean | None = None
    """The fair cost is a mean over many guesses at what was hidden. Only a candidate for an example has one."""


_CostQuery = tuple[State, Json, Json]
"""The coach estimates a cost from the state, the action that was played, and the other bot's action."""


@dataclass
class GameReview:
    """A game review compares one player's choices in one game with those of the other bot."""

    game: int
    player: int
    statistics: list[Statistics] = field(default_factory=list)
    """The statistics are listed by player. The list is empty if the game had a forfeit."""
    turn_counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """This counts the compared turns, by kind of decision and kind of position."""
    differences: list[ChoiceDifference] = field(default_factory=list)
    fault: str = ""
    """This describes the other bot's fault, if it had one in this game."""


@dataclass(frozen=True)
class ReviewGames:
    """This job reviews a batch of games on a worker."""

    games: Sequence[RecordedGame]
    """All the games have the same table size."""
    conditions: Conditions
    luck_weights: bytes | None
    bots: Sequence[BotSpec] = ()
    """This holds the other bot. It is empty if the other bot is the coach's adviser, which runs in-process."""
    candidates_per_game: float = 0.2
    """For each game, this many of the most costly differences become candidates for an example."""
    samples_per_candidate: int = 40

    def run(self) -> list[GameReview]:
        game = self.conditions.game.load()
        limits = self.conditions.limits
        coach = load_coach(game, self.games[0].players, self.luck_weights)
        with ExitStack() as processes:
            other_seat: Seat | None = CallableSeat(PREFIX + coach.adviser, game, limits) if coach else None
            for bot in self.bots:
                seat = ProcessSeat.for_command(command_for(bot, self.conditions), game, limits)
                other_seat = processes.enter_context(closing(seat))
            reviewers = [self._review_game(recorded, game, coach, other_seat) for recorded in self.games]
        if coach:
            with blaming_game(game.name):
                self._estimate_costs(coach, [pair for reviewer in reviewers for pair in reviewer.cost_queries])
        return [reviewer.review for reviewer in reviewers]

    def _review_game(
        self, recorded: RecordedGame, game: Game, coach: Coach | None, other_seat: Seat | None
    ) -> "_ReviewingSeat":
        events = msgspec.json.decode(recorded.events)
        script = ReplaySeat(msgspec.json.decode(recorded.choices), recorded.id)
        reviewer = _ReviewingSeat(recorded, game, coach, script, other_seat)
        if recorded.first_forfeit is None:
            with blaming_game(game.name):
                reviewer.review.statistics = [dict(values) for values in game.statistics(events, recorded.players)]
        if other_seat:
            seats: list[Seat] = [script] * recorded.players
            seats[recorded.player] = reviewer
            played = play_game(game, seats, recorded.seeds, reviewer.watch)
            script.require_same_events(played, events)
        return reviewer

    def _estimate_costs(self, coach: Coach, queries: list[tuple[ChoiceDifference, _CostQuery]]) -> None:
        """Set the `cost` of every difference, and the `fair_cost` of those that seem to cost most."""
        seed = seeds.luck_seed(self.conditions.secret, self.games[0].id)
        costs = coach.costs([query for _, query in queries], _SAMPLES_PER_DIFFERENCE, seed, hidden=True)
        for (difference, _), cost in zip(queries, costs, strict=True):
            difference.cost = cost
        guesses = coach.guess_costs([query for _, query in queries], seed)
        costliest_first = sorted(range(len(queries)), key=lambda index: -guesses[index])
        candidate_count = ceil(round(len(self.games) * self.candidates_per_game, 6))
        candidates = [queries[index] for index in costliest_first[:candidate_count]]
        # Each sample is asked for by itself, because their spread tells whether the cost is clear.
        repeated = [query for _, query in candidates for _ in range(self.samples_per_candidate)]
        samples = np.reshape(coach.costs(repeated, 1, seed + 1, hidden=False), (-1, self.samples_per_candidate))
        for (difference, _), own_samples in zip(candidates, samples, strict=True):
            difference.fair_cost = estimate_mean(own_samples, range(self.samples_per_candidate))


def load_coach(game: Game, seats: int, luck_weights: bytes | None) -> Coach | None:
    """Return the game's coach for this table size. Return None without a luck model, its weights or its coach."""
    with blaming_game(game.name):
        model = game.luck_model()
        return None if model is None or luck_weights is None else model.coach(seats, luck_weights)


class _ReviewingSeat:
    """This seat plays the stored player's choices, and records where the other bot would choose differently."""

    def __init__(
        self, recorded: RecordedGame, game: Game, coach: Coach | None, script: ReplaySeat, other_seat: Seat | None
    ) -> None:
        self.review = GameReview(recorded.id, recorded.player)
        self.cost_queries: list[tuple[ChoiceDifference, _CostQuery]] = []
        self._game = game
        self._coach = coach
        self._script = script
        self._other_seat = other_seat
        self._first_forfeit = recorded.first_forfeit

    def watch(self, state: State) -> None:
        self._state = state

    def game_start(self, you: int, players: int, seed: int) -> None:
        assert self._other_seat is not None
        try:
            self._other_seat.game_start(you, players, seed)
        except BotFault as fault:
            self._record_fault(fault)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        is_before_forfeit = self._first_forfeit is None or self._script.choices_made < self._first_forfeit
        played_choice = self._script.turn(view, events, legal)
        if self._other_seat is None or not is_before_forfeit:
            return played_choice
        try:
            other_choice = self._other_seat.turn(view, events, legal)
        except BotFault as fault:
            self._record_fault(fault)
            return played_choice
        with blaming_game(self._game.name):
            self._record_turn(self._state.view(self.review.player), legal, legal[played_choice], legal[other_choice])
        return played_choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        if self._other_seat:
            self._other_seat.game_end(places, events)

    def _record_turn(self, view: Json, legal: Sequence[Json], played: Json, other: Json) -> None:
        coach, state = self._coach, self._state
        decision_kind = self._game.decision_kind(view, legal)
        position_kind = coach.position_kind(view) if coach else ""
        self.review.turn_counts[decision_kind, position_kind] += 1
        if played != other:
            difference_kind = coach.difference_kind(view, played, other) if coach else ""
            difference = ChoiceDifference(
                len(state.events), decision_kind, position_kind, difference_kind, view, dict(played), dict(other)
            )
            self.review.differences.append(difference)
            if coach:
                self.cost_queries.append((difference, (state.copy(), played, other)))

    def _record_fault(self, fault: BotFault) -> None:
        """Record the other bot's fault, and ask it nothing more in this game."""
        self._other_seat = None
        self.review.fault = f"({fault.kind}). {fault.detail}"
