"""The job that plays stored games again, asks another bot at each of one player's turns, and prices what differs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

import msgspec

from arena.common import seeds
from arena.common.types import Json
from arena.games.interface import Coach, Game, State
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec
from arena.referee.faults import BotFault
from arena.referee.game import Seat, play_game
from arena.referee.in_process import CallableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.script import Script
from arena.sdk.builtin import PREFIX
from arena.tournament.workers.jobs import Conditions, command_for

Statistics = dict[str, tuple[float, float]]

_SAMPLES_FOR_THE_MEAN = 2
_SAMPLES_FOR_AN_EXAMPLE = 96
"""Divided by the players: a larger table takes much longer to play out."""
_GAMES_A_CANDIDATE = 4
"""For an example."""


class RecordedGame(NamedTuple):
    id: int
    player: int
    players: int
    events: bytes
    choices: bytes
    """Both as they are stored."""
    first_forfeit: int | None
    """The decision from which a stand-in played."""


@dataclass
class Difference:
    event: int
    """How many had happened."""
    decision: str
    position: str
    difference: str
    view: Json
    played: Json
    other: Json
    cost: float = 0.0
    """Against the cards that the others really held: right on average, and mostly noise by itself."""
    fair_cost: float | None = None
    """Over many deals of the cards that it could not see. Only candidates for examples have one."""


@dataclass
class Review:
    game: int
    player: int
    statistics: list[Statistics] = field(default_factory=list)
    """By player."""
    asked: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By kind of decision and of position."""
    differences: list[Difference] = field(default_factory=list)
    fault: str = ""
    """The other bot's."""


@dataclass(frozen=True)
class ReviewGames:
    games: Sequence[RecordedGame]
    """All at one table size."""
    conditions: Conditions
    luck_weights: bytes | None
    bots: Sequence[BotSpec] = ()
    """The other bot, if it is not the coach's adviser."""

    def run(self) -> list[Review]:
        game, limits = self.conditions.game.load(), self.conditions.limits
        coach = coach_for(game, self.games[0].players, self.luck_weights)
        with ExitStack() as process:
            other: Seat | None = CallableSeat(PREFIX + coach.adviser, game, limits) if coach else None
            for bot in self.bots:
                seat = ProcessSeat.running(command_for(bot, self.conditions), game, limits)
                other = process.enter_context(closing(seat))
            reviewers = [self._review(recorded, game, coach, other) for recorded in self.games]
        if coach:
            with blaming_game(game.name):
                self._price(coach, [each for reviewer in reviewers for each in reviewer.to_price])
        return [reviewer.review for reviewer in reviewers]

    def _review(self, recorded: RecordedGame, game: Game, coach: Coach | None, other: Seat | None) -> "_Reviewer":
        events = msgspec.json.decode(recorded.events)
        script = Script(msgspec.json.decode(recorded.choices), recorded.id)
        reviewer = _Reviewer(recorded, game, coach, script, other)
        if recorded.first_forfeit is None:
            with blaming_game(game.name):
                reviewer.review.statistics = [dict(own) for own in game.statistics(events, recorded.players)]
        if other:
            seats: list[Seat] = [script] * recorded.players
            seats[recorded.player] = reviewer
            script.require_same(play_game(game, seats, self.conditions.secret, recorded.id, reviewer.watch), events)
        return reviewer

    def _price(self, coach: Coach, priced: list[tuple[Difference, tuple[State, Json, Json]]]) -> None:
        seed = seeds.luck_seed(self.conditions.secret, self.games[0].id)
        costs = coach.costs([choice for _, choice in priced], _SAMPLES_FOR_THE_MEAN, seed, hidden=True)
        for (difference, _), cost in zip(priced, costs, strict=True):
            difference.cost = cost
        candidates = sorted(priced, key=lambda each: -each[0].cost)[: ceil(len(self.games) / _GAMES_A_CANDIDATE)]
        samples = _SAMPLES_FOR_AN_EXAMPLE // self.games[0].players
        costs = coach.costs([choice for _, choice in candidates], samples, seed + 1, hidden=False)
        for (difference, _), cost in zip(candidates, costs, strict=True):
            difference.fair_cost = cost


def coach_for(game: Game, seats: int, luck_weights: bytes | None) -> Coach | None:
    with blaming_game(game.name):
        model = game.luck_model()
        return None if model is None or luck_weights is None else model.coach(seats, luck_weights)


class _Reviewer:
    """Plays what the stored player played, and asks the other bot too."""

    def __init__(
        self, recorded: RecordedGame, game: Game, coach: Coach | None, script: Script, other: Seat | None
    ) -> None:
        self.review = Review(recorded.id, recorded.player)
        self.to_price: list[tuple[Difference, tuple[State, Json, Json]]] = []
        self._game, self._coach, self._script, self._other = game, coach, script, other
        self._first_forfeit = recorded.first_forfeit

    def watch(self, state: State) -> None:
        self._state = state

    def game_start(self, you: int, players: int, seed: int) -> None:
        assert self._other is not None
        try:
            self._other.game_start(you, players, seed)
        except BotFault as fault:
            self._give_up(fault)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        is_own_choice = self._first_forfeit is None or self._script.made < self._first_forfeit
        played = self._script.turn(view, events, legal)
        if self._other is None or not is_own_choice:
            return played
        try:
            other = self._other.turn(view, events, legal)
        except BotFault as fault:
            self._give_up(fault)
            return played
        with blaming_game(self._game.name):
            self._note(self._state.view(self.review.player), legal, legal[played], legal[other])
        return played

    def game_end(self, places: list[int], events: list[Json]) -> None:
        if self._other:
            self._other.game_end(places, events)

    def _note(self, view: Json, legal: Sequence[Json], played: Json, other: Json) -> None:
        coach, state = self._coach, self._state
        kinds = self._game.decision_kind(view, legal), coach.position_kind(view) if coach else ""
        self.review.asked[kinds] += 1
        if played != other:
            how = coach.difference_kind(view, played, other) if coach else ""
            difference = Difference(len(state.events), *kinds, how, view, dict(played), dict(other))
            self.review.differences.append(difference)
            if coach:
                self.to_price.append((difference, (state.copy(), played, other)))

    def _give_up(self, fault: BotFault) -> None:
        self._other, self.review.fault = None, f"({fault.kind}). {fault.detail}"
