"""Plays one game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from arena import seeds
from arena.games.interface import Game, State
from arena.games.registry import blaming_game
from arena.referee.faults import BotFault, Fault

Json = dict[str, Any]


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


def play_game(
    game: Game, seats: Sequence[Seat], secret: int, game_id: int, watch: Callable[[State], None] | None = None
) -> PlayedGame:
    """`watch` is handed the state before the first move."""
    with blaming_game(game.name):
        state = game.start(len(seats), seeds.game_seed(secret, game_id))
        if watch:
            watch(state)
        return _play(game, state, seats, secret, game_id)


def _play(game: Game, state: State, seats: Sequence[Seat], secret: int, game_id: int) -> PlayedGame:
    faults: dict[int, Fault] = {}
    choices: list[int] = []
    playing = list(seats)

    def forfeit(player: int, fault: BotFault, event: int) -> None:
        faults[player] = Fault(player, fault.kind, fault.detail, event, len(choices))
        playing[player] = _StandIn(seeds.stand_in_seed(secret, game_id, player))

    for number, seat in enumerate(seats):
        try:
            seat.game_start(number, len(seats), seeds.bot_seed(secret, game_id, number))
        except BotFault as fault:
            forfeit(number, fault, 0)

    events_for = game.events_for
    told = [0] * len(seats)
    while (player := state.player) is not None:
        legal = state.legal()
        if len(legal) == 1:
            state.apply(legal[0])
            continue
        if not legal:
            raise ValueError(f"player {player} has to decide, but has no legal action")
        try:
            choice = playing[player].turn(state.view(player), events_for(state, player, told[player]), legal)
        except BotFault as fault:
            forfeit(player, fault, len(state.events))
            continue
        told[player] = len(state.events)
        choices.append(choice)
        state.apply(legal[choice])

    places = places_with_forfeits(state.places(), faults)
    if len(places) != len(seats):
        raise ValueError(f"it gives {len(places)} places for {len(seats)} players")
    for number, seat in enumerate(playing):
        seat.game_end(places[:], events_for(state, number, told[number]))
    return PlayedGame(places, [faults[number] for number in sorted(faults)], state.events, choices)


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
