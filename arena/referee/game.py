"""Play one game between seats, and handle the forfeits."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from arena.common import seeds
from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Game, State
from arena.games.registry import blaming_game
from arena.referee.faults import BotFault, Fault
from arena.referee.openings import play_opening


class Seat(Protocol):
    """A seat decides for one player. It may be a process, a Python callable, a person or a recording."""

    def game_start(self, you: int, players: int, seed: int) -> None:
        """Get ready for a game, or raise BotFault."""

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Return an index into `legal`, or raise BotFault."""

    def game_end(self, places: list[int], events: list[Json]) -> None:
        """Receive the result, and the events since this player's last turn."""


@dataclass(frozen=True)
class PlayedGame:
    places: list[int]
    """The places take forfeits into account."""
    faults: list[Fault]
    events: list[Json]
    choices: list[int]
    """The list has the index that was chosen at each decision with more than one legal action."""


Decision = tuple[int, Json, list[Json], Sequence[Json]]
"""A decision has the player who decides, their view, the events that are new to them, and the legal actions."""


def play_game(
    game: Game,
    seats: Sequence[Seat],
    game_seeds: GameSeeds,
    watch: Callable[[State], None] | None = None,
    only_to_send: bool = False,
) -> PlayedGame:
    """Play one game to its end. A bot that faults forfeits, and random moves are played for it.

    `watch` is called once, with the state before the first move of any seat. `only_to_send` is explained in
    `GameInProgress.decisions`.
    """
    in_progress = GameInProgress(game, seats, game_seeds, watch)
    choose, ask = in_progress.choices.append, in_progress.ask
    for decision in in_progress.decisions(only_to_send):
        choose(ask(decision))
    return in_progress.finish()


class GameInProgress:
    """A game in progress is a generator of decisions, so its caller can have several games under way.

    No seat runs inside a call to the game's code. An exception from such a call is therefore the game's failure alone.
    """

    def __init__(
        self, game: Game, seats: Sequence[Seat], game_seeds: GameSeeds, watch: Callable[[State], None] | None = None
    ) -> None:
        self.seats = list(seats)
        self.choices: list[int] = []
        self._game = game
        self._seeds = game_seeds
        self._next_event = [0] * len(seats)
        """For each player, this is the index of the first event that they have not been sent."""
        self.faults: dict[int, Fault] = {}
        secret, deal, _ = game_seeds
        with blaming_game(game.name):
            self.state = game.start(len(seats), seeds.game_seed(secret, deal))
            if game.opening_decisions:
                self.state = play_opening(game, self.state, len(seats), *seeds.opening_seeds(game_seeds))
        if watch:
            watch(self.state)
        for player, seat in enumerate(seats):
            try:
                seat.game_start(player, len(seats), seeds.bot_seed(secret, deal, player))
            except BotFault as fault:
                self.forfeit(player, fault, 0)

    def decisions(self, only_to_send: bool, always_asked: Container[int] = ()) -> Iterator[Decision]:
        """Yield each decision that has more than one legal action, and play the forced moves in between.

        Append the answer to `choices` before asking for the next decision. With `only_to_send`, a view is only fit to
        be encoded as JSON, and may not be a dict. The forced moves of the players in `always_asked` are yielded too,
        with no events. They take no answer.
        """
        state = self.state
        next_event = self._next_event
        choices = self.choices
        events_for = self._game.events_for
        with blaming_game(self._game.name):
            view_of = self._game.views_to_send(state) if only_to_send else state.view
            while (player := state.player) is not None:
                legal = state.legal()
                if len(legal) == 1:
                    if player in always_asked:
                        yield player, view_of(player), [], legal
                    state.apply(legal[0])
                    continue
                if not legal:
                    raise ValueError(f"player {player} has to decide, but has no legal action")
                if not 0 <= player < len(next_event):
                    raise ValueError(f"player {player} has to decide, but is not at the table")
                yield player, view_of(player), events_for(state, player, next_event[player]), legal
                next_event[player] = len(state.events)
                state.apply(legal[choices[-1]])

    def ask(self, decision: Decision) -> int:
        """Return the choice of the deciding player's seat. If its bot faults, it forfeits and a stand-in chooses."""
        player, view, events, legal = decision
        try:
            return self.seats[player].turn(view, events, legal)
        except BotFault as fault:
            self.forfeit(player, fault, len(self.state.events))
            return self.seats[player].turn(view, events, legal)

    def forfeit(self, player: int, fault: BotFault, event: int) -> None:
        """Record the player's fault, and replace their seat with one that plays at random."""
        self.faults[player] = Fault(player, fault.kind, fault.detail, event, len(self.choices))
        self.seats[player] = _StandIn(seeds.stand_in_seed(self._seeds.secret, self._seeds.deal, player))

    def finish(self) -> PlayedGame:
        """Send the result to every seat, and return it. Call this when there are no more decisions."""
        with blaming_game(self._game.name):
            places = places_with_forfeits(self.state.places(), self.faults)
            if len(places) != len(self._next_event):
                raise ValueError(f"it gives {len(places)} places for {len(self._next_event)} players")
            last_events = [
                self._game.events_for(self.state, player, start) for player, start in enumerate(self._next_event)
            ]
        for seat, events in zip(self.seats, last_events, strict=True):
            seat.game_end(places[:], events)
        faults = [self.faults[player] for player in sorted(self.faults)]
        return PlayedGame(places, faults, self.state.events, self.choices)


def places_with_forfeits(places: Sequence[int], forfeiters: Mapping[int, Fault]) -> list[int]:
    """Return the places after the forfeiters are moved to a tie for last. The others keep their order."""
    finishers = [place for player, place in enumerate(places) if player not in forfeiters]
    new_places = []
    for player, place in enumerate(places):
        players_ahead = len(finishers) if player in forfeiters else sum(other < place for other in finishers)
        new_places.append(1 + players_ahead)
    return new_places


class _StandIn:
    """A stand-in plays at random for a bot that has forfeited, so that the others finish a real game."""

    def __init__(self, seed: bytes) -> None:
        self._random = Random(seed).random

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        return int(self._random() * len(legal))

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass
