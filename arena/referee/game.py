"""Plays one game."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

from arena.common import seeds
from arena.common.types import Json
from arena.games.interface import Game, State
from arena.games.registry import blaming_game
from arena.referee.faults import BotFault, Fault


class Seat(Protocol):
    """Whatever decides for one player: a process, a Python callable, a person or a recording."""

    def game_start(self, you: int, players: int, seed: int) -> None:
        """Get ready for a game, or raise BotFault."""

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Return an index into `legal`, or raise BotFault."""

    def game_end(self, places: list[int], events: list[Json]) -> None:
        """Hear the result."""


@dataclass(frozen=True)
class PlayedGame:
    places: list[int]
    """Forfeits included."""
    faults: list[Fault]
    events: list[Json]
    choices: list[int]
    """The index chosen at each decision that had more than one legal action."""


Decision = tuple[int, Json, list[Json], Sequence[Json]]
"""Who decides, with their view, the events that they have not heard, and the legal actions."""


def play_game(
    game: Game,
    seats: Sequence[Seat],
    secret: int,
    game_id: int,
    watch: Callable[[State], None] | None = None,
    only_to_send: bool = False,
) -> PlayedGame:
    """`watch` is handed the state before the first move. `only_to_send` is as in `Match.decisions`."""
    match = Match(game, seats, secret, game_id, watch)
    playing, choose = match.seats, match.choices.append
    for player, view, events, legal in match.decisions(only_to_send):
        try:
            choose(playing[player].turn(view, events, legal))
        except BotFault as fault:
            match.forfeit(player, fault, len(match.state.events))
            choose(playing[player].turn(view, events, legal))
    return match.finish()


class Match:
    """One game, as a generator of decisions. Whoever draws on it may have others under way.

    No seat runs within a call into the game's code, so what that raises is the game's failure alone.
    """

    def __init__(
        self, game: Game, seats: Sequence[Seat], secret: int, game_id: int, watch: Callable[[State], None] | None = None
    ) -> None:
        self.id, self.seats = game_id, list(seats)
        self.choices: list[int] = []
        self._game, self._secret = game, secret
        self._told = [0] * len(seats)
        self._faults: dict[int, Fault] = {}
        with blaming_game(game.name):
            self.state = game.start(len(seats), seeds.game_seed(secret, game_id))
        if watch:
            watch(self.state)
        for number, seat in enumerate(seats):
            try:
                seat.game_start(number, len(seats), seeds.bot_seed(secret, game_id, number))
            except BotFault as fault:
                self.forfeit(number, fault, 0)

    def decisions(self, only_to_send: bool) -> Iterator[Decision]:
        """Append the answer to `choices` before asking for the next. A view that is only to send may be no dict."""
        state, told, choices, events_for = self.state, self._told, self.choices, self._game.events_for
        with blaming_game(self._game.name):
            view_of = self._game.views_to_send(state) if only_to_send else state.view
            while (player := state.player) is not None:
                legal = state.legal()
                if len(legal) == 1:
                    state.apply(legal[0])
                    continue
                if not legal:
                    raise ValueError(f"player {player} has to decide, but has no legal action")
                if not 0 <= player < len(told):
                    raise ValueError(f"player {player} has to decide, but is not at the table")
                yield player, view_of(player), events_for(state, player, told[player]), legal
                told[player] = len(state.events)
                state.apply(legal[choices[-1]])

    def forfeit(self, player: int, fault: BotFault, event: int) -> None:
        self._faults[player] = Fault(player, fault.kind, fault.detail, event, len(self.choices))
        self.seats[player] = _StandIn(seeds.stand_in_seed(self._secret, self.id, player))

    def finish(self) -> PlayedGame:
        """Once there are no more decisions."""
        with blaming_game(self._game.name):
            places = places_with_forfeits(self.state.places(), self._faults)
            if len(places) != len(self._told):
                raise ValueError(f"it gives {len(places)} places for {len(self._told)} players")
            last_events = [self._game.events_for(self.state, *unheard) for unheard in enumerate(self._told)]
        for seat, events in zip(self.seats, last_events, strict=True):
            seat.game_end(places[:], events)
        faults = [self._faults[number] for number in sorted(self._faults)]
        return PlayedGame(places, faults, self.state.events, self.choices)


def places_with_forfeits(places: Sequence[int], forfeiters: Mapping[int, Fault]) -> list[int]:
    """Forfeiters tie for last, and the others close ranks."""
    finishers = [place for player, place in enumerate(places) if player not in forfeiters]
    return [
        1 + (len(finishers) if player in forfeiters else sum(other < place for other in finishers))
        for player, place in enumerate(places)
    ]


class _StandIn:
    """Plays on at random for a bot that has forfeited, so that the others finish a real game."""

    def __init__(self, seed: bytes) -> None:
        self._random = Random(seed).random

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        return int(self._random() * len(legal))

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass
